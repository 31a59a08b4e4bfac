import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MCP_EQUIVALENTS } from '../../cli/sandbox';
import { recordSpan } from '../../core/recording/under-way';
import { cairn, cairnJson, CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { connect, disconnectAll } from '../support/mcp';
import { tempRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';
import { ClaudeTranscript } from '../support/transcripts/claude';

const HANDOFF = { goal: 'Round totals', current_state: 'Half done', next_action: 'Run the tests' };

function project() {
  const repo = tempRepo({ 'app.ts': 'one', 'src/lib.ts': 'one' });
  const home = tempFolder();
  const env = { HOME: home, USERPROFILE: home };
  const talk = (prompt, answer = 'Done') => new ClaudeTranscript(home, repo.root).turn(prompt, answer);
  return { repo, env, talk };
}

/** Follows the offsets that a tool gives, and returns each page without its notice. */
async function pages(call, name, input) {
  const all: string[] = [];
  for (let offset: string | undefined = '0'; offset !== undefined;) {
    const text: string = await call(name, { ...input, offset: Number(offset) });
    const notice = /\n\[[^\n]*offset: (\d+)\.\]$/.exec(text);
    all.push(text.slice(0, notice?.index));
    offset = notice?.[1];
  }
  return all;
}

describe('cairn mcp', () => {
  afterEach(disconnectAll);

  it('marks the tools that change files as destructive, and has none that reaches a remote', async () => {
    const { tools } = await (await connect(tempFolder())).client.listTools();
    const names = (test) => tools.filter(({ annotations }) => test(annotations)).map(({ name }) => name);
    assert.deepEqual(
      names((hints) => hints.readOnlyHint),
      ['status', 'load', 'search', 'show', 'checkpoint_list', 'why', 'blame', 'review'],
    );
    assert.deepEqual(
      names((hints) => hints.destructiveHint),
      ['save', 'rewind', 'checkpoint_restore', 'milestone_commit', 'revert'],
    );
    assert.deepEqual(
      names((hints) => !hints.readOnlyHint && !hints.destructiveHint),
      ['stash', 'resume', 'branch', 'checkpoint_create', 'note'],
    );
    assert.deepEqual(
      names((hints) => hints.openWorldHint !== false),
      [],
    );
    for (const { name, inputSchema } of tools) {
      for (const [key, schema] of Object.entries<{ description?: string }>(inputSchema.properties ?? {}))
        assert.ok(schema.description, `${name} ${key}`);
    }
    for (const { tool } of Object.values(MCP_EQUIVALENTS)) assert.ok(names(() => true).includes(tool), tool);
  });

  it('ends when its input does, and keeps the SDK in a chunk without any command', () => {
    assert.deepEqual(cairn(tempFolder(), ['mcp'], { input: '' }), { code: 0, stdout: '', stderr: '' });
    const folder = join(dirname(CLI), 'chunks/cli');
    const files = [
      CLI,
      ...readdirSync(folder)
        .filter((name) => name.endsWith('.js'))
        .map((name) => join(folder, name)),
    ];
    const heavy = files
      .map((file) => readFileSync(file, 'utf8'))
      .filter((code) => /"tools\/call"|"ZodObject"/.test(code));
    assert.equal(heavy.length, 1);
    assert.doesNotMatch(heavy[0], /\.command\("/);
  });

  it('starts outside a repository, and finds one that is made later', async () => {
    const folder = tempFolder();
    const { call, fail } = await connect(folder);
    assert.match(await fail('status'), /no-repository.*\n.*git init/);
    tempRepo().git('init', '--quiet', folder);
    assert.ok((await call('status')).startsWith(`Repository: ${folder}\n`));
  });

  it("takes --repo, else the client's roots as they are now, and no other repository", async () => {
    const [a, b, c] = [tempRepo().root, tempRepo().root, tempRepo().root];
    const rootOf = async (server, input?) => /^Repository: (.*)/.exec(await server.call('status', input))?.[1];
    assert.equal(await rootOf(await connect(a, { args: ['--repo', c], roots: [b] })), c);
    const roots = [b, tempFolder()];
    const server = await connect(a, { roots });
    assert.equal(await rootOf(server), b);
    roots.push(c);
    assert.ok((await server.fail('status')).endsWith(`one of: ${b}, ${c}`));
    assert.equal(await rootOf(server, { repo: c }), c);
    assert.match(await server.fail('checkpoint_create', { repo: a }), /does not work in/);
    roots.push(a);
    assert.equal(await rootOf(server), a);
  });

  it('finds a root whether or not the client percent-encodes it', async () => {
    const roots: string[] = [];
    const { call } = await connect(tempFolder(), { roots });
    for (const name of ['C# app', '100%', 'a%20b']) {
      const root = join(tempFolder(), name);
      renameSync(tempRepo().root, root);
      for (const uri of [root, `file://${root}`]) {
        roots[0] = uri;
        assert.equal((await call('status')).split('\n')[0], `Repository: ${root}`);
      }
    }
  });

  it('saves a redacted Savepoint, and reports drift when loading it', async () => {
    const { repo, env, talk } = project();
    talk('Round the totals');
    const { call, fail } = await connect(repo.path('src'), { env });
    assert.match(await fail('load'), /savepoint-missing.*\n.*call `save`/);
    const checks = [{ command: 'npm test', result: 'passed', summary: '3 pass' }];
    const input = { ...HANDOFF, checks, risks: [`The key ${fakeToken()} is old`], files_to_inspect_first: ['app.ts'] };
    const unready = await call('save', input);
    assert.match(unready, /RESUME_READY: no[^]*`assert_no_active_commands`/);
    assert.match(
      await call('save', { ...input, assert_no_active_commands: true }),
      /RESUME_READY: yes\nRedacted 1 secret/,
    );
    assert.match(await call('load'), /RESUME_READY: yes\nNext action: Run the tests/);
    repo.write({ 'app.ts': 'two' });
    assert.match(await call('load'), /modified app\.ts[^]*RESUME_READY: no/);
    repo.write({ '.savepoint/SAVEPOINT.md': 'My own notes' });
    assert.match(await fail('save', HANDOFF), /`force: true`/);
    assert.equal(repo.read('.savepoint/SAVEPOINT.md'), 'My own notes');
  });

  it('asks for the handoff where there is no Session to draft it from', async () => {
    const { repo, env } = project();
    const { call, fail } = await connect(repo.root, { env });
    assert.match(await fail('save'), /no-session.*\n.*`goal`, `current_state` and `next_action`/);
    assert.equal(repo.exists('.savepoint/SAVEPOINT.md'), false);
    assert.match(await call('save', HANDOFF), /^Wrote /);
  });

  it('ignores the Session id that it inherited, and takes one as an argument', async () => {
    const { repo, env, talk } = project();
    const cleared = talk('Before the clear');
    utimesSync(cleared.path, 1e9, 1e9);
    talk('After the clear');
    const { call, fail } = await connect(repo.root, { env: { ...env, CLAUDE_CODE_SESSION_ID: cleared.id } });
    await call('stash');
    assert.doesNotMatch(await call('show', { address: 'master' }), /Before the clear/);
    await call('stash', { session: cleared.id, branch: 'old' });
    assert.match(await call('show', { address: 'old' }), /Before the clear/);
    assert.match(await fail('stash', { session: 'nobody' }), /unknown-session.*\n.*`session`/);
  });

  it('takes the only Session with a turn under way, and lists them if there are several', async () => {
    const { repo, env, talk } = project();
    const [mine, other] = [talk('Round the totals'), talk('Something newer')];
    utimesSync(mine.path, 1e9, 1e9);
    const begin = async ({ id, path }) => recordSpan(await repo.open(), { agent: 'claude', id, path }, 'begin');
    const { call, fail } = await connect(repo.root, { env: { ...env, CLAUDE_CODE_SESSION_ID: other.id } });
    await begin(mine);
    await call('save');
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /Goal: .*Round the totals/);
    await begin(other);
    const refusal = await fail('stash');
    assert.ok(
      [mine.id, other.id, '`session`'].every((part) => refusal.includes(part)),
      refusal,
    );
  });

  it('stashes, branches, searches and resumes', async () => {
    const { repo, env, talk } = project();
    talk('Round the totals', 'Used \u001b[31mhalf-even rounding');
    const { call, fail } = await connect(repo.root, { env });
    assert.match(await call('stash', { title: 'Rounding' }), /^Saved 2 events/);
    await call('branch', { name: 'try' });
    await call('branch', { action: 'rename', from: 'try', name: 'cache' });
    assert.match(await call('branch'), /^master +\w{8}\ncache +\w{8}$/);
    assert.match(await fail('branch', { action: 'rename', name: 'x' }), /`from` is needed/);
    const [address] = (await call('search', { text: 'HALF-EVEN' })).split(' ');
    const event = await call('show', { address });
    assert.ok(event.includes('half-even rounding') && !event.includes('Round the totals') && !event.includes('\u001b'));
    assert.match(await fail('show', { address: 'nowhere' }), /unknown-point.*\nCall `branch`/);

    const next = talk('Carry on');
    assert.match(
      await call('resume', { points: ['cache'], session: next.id }),
      /^This Session continues on cache[^]*Round the totals/,
    );
    assert.match(await call('stash', { session: next.id }), /on cache/);
    const [{ parents }] = cairnJson(repo, ['log', 'cache']);
    assert.deepEqual(parents, [repo.git('rev-parse', 'refs/points/heads/master')]);
  });

  it('pages long text without losing or splitting a character', async () => {
    const { repo, env, talk } = project();
    const transcript = talk('Start', '数🪨'.repeat(9000));
    for (let turn = 0; turn < 60; turn++) transcript.turn(`needle ${turn} ${'数'.repeat(300)}`, 'word\n'.repeat(100));
    const { call, fail } = await connect(repo.root, { env });
    await call('stash');
    const shown = await pages(call, 'show', { address: 'master' });
    assert.ok(shown.length > 4);
    assert.equal(shown.join(''), cairn(repo, ['show', 'master']).stdout);
    assert.match(await call('resume', { peek: true }), /^# Briefing[^]*\[This is a selection.*full: true/);
    const history = await pages(call, 'resume', { peek: true, full: true });
    assert.equal(history.join(''), cairn(repo, ['resume', '--peek', '--full']).stdout);
    const found = (await pages(call, 'search', { text: '数'.repeat(200), limit: 100 })).map((text) => text.split('\n'));
    assert.ok(found.length > 1);
    assert.equal(new Set(found.flat().map((line) => line.split(' ')[0])).size, 60);
    assert.match(await fail('show', { address: 'master', offset: 1e8 }), /past the end/);
  });

  it('pages the list of Checkpoints', async () => {
    const { call } = await connect(project().repo.root);
    for (const description of ['a', 'b', 'c']) await call('checkpoint_create', { description });
    const listed = await pages(call, 'checkpoint_list', { limit: 2 });
    assert.deepEqual(
      listed.map((text) => text.match(/\w$/gm)),
      [['c', 'b'], ['a']],
    );
  });

  it('rewinds only with the token of a preview', async () => {
    const { repo, env, talk } = project();
    talk('Round the totals');
    const input = { point: cairnJson(repo, ['stash'], { env }).id, branch: 'retry' };
    repo.write({ 'app.ts': 'two' });
    const { call } = await connect(repo.root, { env });
    const confirm = /confirm: "(\w+)"/.exec(await call('rewind', input))?.[1];
    assert.equal(repo.read('app.ts'), 'two');
    assert.match(await call('rewind', { ...input, confirm }), /1 file written[^]*continues on retry/);
    assert.deepEqual([repo.read('app.ts'), repo.git('rev-parse', 'refs/points/heads/retry')], ['one', input.point]);
  });

  describe('checkpoint_restore', () => {
    const tokenIn = (preview) => /confirm: "(\w+)"/.exec(preview)?.[1];

    async function edited() {
      const { repo } = project();
      const server = await connect(repo.path('src'));
      await server.call('checkpoint_create');
      repo.write({ 'app.ts': 'two', 'new.ts': 'new' });
      const preview = async (input = {}) => ({
        ...input,
        confirm: tokenIn(await server.call('checkpoint_restore', input)),
      });
      return { repo, preview, ...server };
    }

    it('previews, restores when confirmed, and undoes', async () => {
      const { repo, call, preview } = await edited();
      assert.match(
        await call('checkpoint_restore', { checkpoint: 1 }),
        /write +app\.ts\n +delete +new\.ts\nNothing has changed/,
      );
      assert.equal(repo.read('app.ts'), 'two');
      assert.match(await call('checkpoint_restore', await preview()), /1 file written, 1 deleted[^]*`undo: true`/);
      assert.deepEqual([repo.read('app.ts'), repo.exists('new.ts')], ['one', false]);
      await call('checkpoint_restore', await preview({ undo: true }));
      assert.deepEqual([repo.read('app.ts'), repo.read('new.ts')], ['two', 'new']);
    });

    it('applies only the plan that was previewed', async () => {
      const { repo, call, fail, preview } = await edited();
      const { confirm } = await preview({ paths: ['app.ts'] });
      assert.match(await fail('checkpoint_restore', { confirm }), /stale-plan.*\n.*new preview/);
      assert.match(await fail('checkpoint_restore', { confirm: 'yes' }), /stale-plan/);
      assert.match(await fail('checkpoint_restore', { path: ['app.ts'], confirm }), /path/);
      await fail('checkpoint_restore', { paths: [] });
      await fail('checkpoint_restore', { undo: true, paths: ['app.ts'] });
      repo.write({ 'app.ts': 'six' });
      assert.match(await fail('checkpoint_restore', { paths: ['app.ts'], confirm }), /stale-plan/);
      assert.equal(repo.read('app.ts'), 'six');
      await call('checkpoint_restore', await preview({ paths: ['app.ts'] }));
      assert.deepEqual([repo.read('app.ts'), repo.read('new.ts')], ['one', 'new']);
    });

    it('gives the token on every page of a long preview', async () => {
      const { repo, call } = await edited();
      repo.write(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${'x'.repeat(90)}${n}`, 'new'])));
      const first = await call('checkpoint_restore');
      const second = await call('checkpoint_restore', { offset: Number(/offset: (\d+)/.exec(first)?.[1]) });
      assert.equal(`${first}\n${second}`.match(/^ +delete /gm)?.length, 301);
      assert.match(await call('checkpoint_restore', { confirm: tokenIn(second) }), /301 deleted[^]*and 261 more/);
      assert.equal(tokenIn(first), tokenIn(second));
    });
  });
});
