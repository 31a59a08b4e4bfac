import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cairn, cairnJson, cairnUnprivileged, CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { prompt, writeHistory, type PointSketch } from '../support/history';
import { tempRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';

async function history(sketches: PointSketch[], objectFormat?: string) {
  const repo = tempRepo({ 'app.ts': 'one' }, { objectFormat });
  return { repo, ids: await writeHistory(await repo.open(), sketches) };
}

const turns = (count: number) => Array.from({ length: count }, () => ({}));
const FORK = [{}, { branch: 'master' }, { parents: [0], branch: 'side' }];

/** Saves a new Session, as the agent that resumed would. */
function stash(repo) {
  const file = join(tempFolder(), 'session.jsonl');
  writeFileSync(file, `${JSON.stringify({ role: 'user', text: 'Go on.' })}\n`);
  return cairnJson(repo, ['stash', '--session-file', file]);
}

describe('cairn resume', () => {
  it('reads master, a branch, a fetched branch or several, each Point once', async () => {
    const { repo, ids } = await history(FORK, 'sha256');
    repo.git('update-ref', 'refs/points/remotes/origin/side', ids[2]!);
    const read = (...args) => cairnJson(repo, ['resume', '--peek', ...args]).points.map(({ id }) => ids.indexOf(id));
    assert.deepEqual(read(), [0, 1]);
    assert.deepEqual(read('--branch', 'side'), [0, 2]);
    assert.deepEqual(read('origin/side'), [0, 2]);
    assert.deepEqual(read('side', 'master', ids[0]!.slice(0, 8)), [0, 1, 2]);
  });

  it('continues a branch that is named, from all the Points given', async () => {
    const { repo, ids } = await history(FORK);
    assert.match(cairn(repo, ['resume', 'side', 'master']).stderr, /continues on side/);
    const { parents, branch } = stash(repo);
    assert.deepEqual([parents, branch], [[ids[2], ids[1]], 'side']);
  });

  it('shows in status what waits for the next Session, until it is replaced or cancelled', async () => {
    const { repo, ids } = await history(FORK);
    cairn(repo, ['resume', 'master']);
    cairn(repo, ['resume', 'side']);
    const { points, branch } = cairnJson(repo, ['status']).nextSession;
    assert.deepEqual([points.map(({ id }) => id), branch], [[ids[2]], 'side']);
    const shown = new RegExp(`Next Session +continues on side.*\\n +From: ${ids[2].slice(0, 8)}.*\\n.*resume --cancel`);
    assert.match(cairn(repo, ['status']).stdout, shown);
    assert.deepEqual(cairnJson(repo, ['resume', '--cancel']), { cancelled: true });
    assert.deepEqual(cairnJson(repo, ['resume', '--cancel']), { cancelled: false });
    assert.equal(stash(repo).branch, 'master');
  });

  it('moves no branch after an id', async () => {
    const { repo, ids } = await history(FORK);
    const before = cairnJson(repo, ['branch']);
    assert.match(cairn(repo, ['resume', ids[0]!]).stderr, /detached/);
    assert.deepEqual(stash(repo).parents, [ids[0]]);
    assert.deepEqual(cairnJson(repo, ['branch']), before);
  });

  it('starts a branch at an id, unless it only peeks', async () => {
    const { repo, ids } = await history(FORK);
    const tip = () => cairnJson(repo, ['branch']).find(({ name }) => name === 'retry')?.tip;
    cairnJson(repo, ['resume', ids[0]!, '--branch', 'retry', '--peek']);
    assert.equal(tip(), undefined);
    cairnJson(repo, ['resume', ids[0]!, '--branch', 'retry']);
    assert.equal(tip(), ids[0]);
    const { id, parents } = stash(repo);
    assert.deepEqual([tip(), parents], [id, [ids[0]]]);
  });

  it('only reads where it cannot write, and says so', async function () {
    skipOnWindows(this, 'a folder cannot be made read-only by its mode');
    const { repo } = await history(FORK);
    chmodSync(repo.path('.git'), 0o555);
    const { code, stdout, stderr } = cairnUnprivileged(repo, ['resume']);
    chmodSync(repo.path('.git'), 0o755);
    assert.equal(code, 0);
    assert.match(stdout, /Report 1 now rounds/);
    assert.match(stderr, /Only reading/);
  });

  it('starts as many Git processes for 300 Points as for 3', async () => {
    const counts = [];
    for (const length of [3, 300]) {
      const { repo } = await history(turns(length));
      const env = { GIT_TRACE: join(tempFolder(), 'trace') };
      for (const args of [[], ['--full'], ['--json']]) assert.equal(cairn(repo, ['resume', ...args], { env }).code, 0);
      counts.push(readFileSync(env.GIT_TRACE, 'utf8').match(/built-in: git/g)!.length);
    }
    assert.equal(counts[1], counts[0]);
  });

  it('reads a history much larger than its memory', async () => {
    const { repo } = await history(
      turns(200).map((_, at) => ({ events: [prompt(`${at} ${'word '.repeat(150_000)}`)] })),
    );
    const env = { NODE_OPTIONS: '--max-old-space-size=64' };
    const { code, stdout } = cairn(repo, ['resume', '--budget', '500'], { env });
    assert.ok(code === 0 && stdout.length <= 2000 && stdout.includes('199 word'));
    assert.ok(cairn(repo, ['resume', '--full'], { env }).stdout.length > 150e6);
  });

  it('ends quietly when its reader leaves', async () => {
    const { repo } = await history(turns(500));
    const child = spawn(process.execPath, [CLI, 'resume', '--peek', '--full'], { cwd: repo.root });
    child.stdout.once('data', () => child.stdout.destroy());
    assert.deepEqual(await Promise.all([once(child, 'close'), text(child.stderr)]), [[0, null], '']);
  });

  it('says when there is nothing to resume, and refuses bad input before it records anything', async () => {
    assert.deepEqual(cairnJson(tempRepo(), ['resume']).points, []);
    assert.match(cairn(tempRepo(), ['resume']).stderr, /No Points on master yet/);
    const { repo } = await history(FORK);
    for (const args of [['absent'], ['--branch', 'a b'], ['--budget', '-1'], ['--full', '--budget', '9']]) {
      const { code, stdout } = cairn(repo, ['resume', ...args]);
      assert.deepEqual([code, stdout], [1, '']);
    }
    assert.equal(stash(repo).branch, 'master');
  });
});

describe('cairn search and show', () => {
  it('finds an address, and shows its event or the whole Point', async () => {
    const { repo, ids } = await history(FORK);
    const [{ address, text }] = cairnJson(repo, ['search', 'REPORT 2 NOW']);
    assert.deepEqual([address, text], [`${ids[2]}:4`, 'Report 2 now rounds each total once, at the end.']);
    const label = `**Assistant** · \`${ids[2]!.slice(0, 8)}:4\``;
    assert.equal(cairn(repo, ['show', address]).stdout, `${label}\n\`\`\`\n${text}\n\`\`\`\n`);
    assert.match(cairn(repo, ['show', 'side']).stdout, /^# Turn 2\n[^]*\n## \*\*User\*\*[^]*exit 0[^]*Report 2 now/);
    assert.match(cairn(repo, ['show', 'side:9']).stderr, /has no event 9; it has 4/);
    assert.match(cairn(repo, ['search', 'report', '-n', '2']).stderr, /--offset 2/);
  });
});

describe('a recorded rewind', () => {
  for (const recording of ['claude/rewind', 'codex/interactive', 'gemini/interactive']) {
    it(`marks just the prompt that was taken back in ${recording}`, function () {
      const corpus = process.env.CAIRN_CORPUS;
      if (!corpus) this.skip();
      const [repo, folder] = [tempRepo(), join(corpus, 'agents/recorded', recording)];
      const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
        file.endsWith('.jsonl'),
      );
      for (const file of files.sort()) cairnJson(repo, ['stash', '--session-file', join(folder, file)]);
      const marked = cairn(repo, ['resume', '--full']).stdout.matchAll(/\*\*User\*\*.*rewound.*\n```\n(.*)/g);
      assert.deepEqual(
        [...marked].map(([, text]) => text),
        ['Say beta'],
      );
    });
  }
});
