import assert from 'node:assert/strict';
import { appendFileSync, linkSync, mkdirSync, statSync, truncateSync } from 'node:fs';
import { MB } from '../../core/platform/text';
import { measureCairn } from '../support/cli';
import { tempRepo, type TestRepo } from '../support/repo';
import { sample } from '../support/sample-savepoint';
import { SAVEPOINT } from '../support/savepoint';
import { MASTER, refsOf } from '../support/team';
import { jsonLines, writeTranscript } from '../support/transcripts/files';
import { storedMessages } from './support/checks';
import { itInFull } from './support/sizes';

const HEAP_MB = 128;
/** The heap's cap does not cover buffers, so the peak of the whole process is checked too. */
const PEAK_MB = 300;
const HUGE = 4096 * MB;

function capped(repo: TestRepo, args: string[], exitCode: number) {
  const { code, stdout, stderr, peakMb } = measureCairn(repo.root, ['--json', ...args], { heapMb: HEAP_MB });
  assert.equal(code, exitCode, stdout + stderr);
  assert.ok(peakMb < PEAK_MB, `It took ${peakMb} MB.`);
  return { result: JSON.parse(stdout), output: stdout + stderr };
}

/** A file that takes no room on the disk. */
function sparse(repo: TestRepo, name: string, size: number, start = '') {
  repo.write({ [name]: start });
  truncateSync(repo.path(name), size);
}

const message = (text: string) => ({ role: 'user', text });

describe(`Past a limit, with a heap of ${HEAP_MB} MB`, function () {
  this.timeout(600_000);
  let repo: TestRepo;
  const stash = (path: string) => capped(repo, ['stash', '--session-file', path], 0).result;

  beforeEach(() => {
    repo = tempRepo({ 'app.ts': 'one' });
  });

  it('a file over 20 MB is skipped and named, and a restore leaves it alone', () => {
    sparse(repo, 'video.bin', HUGE);
    sparse(repo, 'just-over.bin', 20 * MB + 1);
    const { skipped } = capped(repo, ['checkpoint', 'create'], 0).result;
    assert.deepEqual(
      skipped.map(({ path }) => path),
      ['just-over.bin', 'video.bin'],
    );
    capped(repo, ['checkpoint', 'restore', '1', '--yes'], 0);
    assert.equal(statSync(repo.path('video.bin')).size, HUGE);
  });

  it('a Checkpoint over 1 GB is refused, naming the largest folder', () => {
    for (let n = 0; n < 55; n++) sparse(repo, `out/${n}.bin`, 19 * MB);
    assert.match(capped(repo, ['checkpoint', 'create'], 1).output, /at most 1(\.0)? GB.*largest folder is out\//);
    assert.deepEqual(refsOf(repo), ['refs/heads/main']);
  });

  itInFull('a Checkpoint of over 100,000 files is refused, naming the largest folder', () => {
    for (let folder = 0; folder <= 100; folder++) {
      mkdirSync(repo.path(`out/${folder}`), { recursive: true });
      repo.write({ [`out/${folder}/0`]: 'x' });
      for (let n = 1; n < 1000; n++) linkSync(repo.path(`out/${folder}/0`), repo.path(`out/${folder}/${n}`));
    }
    assert.match(capped(repo, ['checkpoint', 'create'], 1).output, /at most 100,000 files.*largest folder is out\//);
    assert.deepEqual(refsOf(repo), ['refs/heads/main']);
  });

  it('a Savepoint or input over 2 MB is refused', () => {
    sparse(repo, SAVEPOINT, HUGE, sample());
    sparse(repo, '.savepoint/input.json', HUGE, '{"goal": "');
    assert.match(capped(repo, ['load'], 2).output, /2(\.0)? MB/);
    assert.match(capped(repo, ['validate', SAVEPOINT], 1).output, /2(\.0)? MB/);
    assert.match(capped(repo, ['save', '--input', '.savepoint/input.json'], 1).output, /2(\.0)? MB/);
  });

  it('a detail file over 2 MB is refused', () => {
    const changes = { 'DETAILS_READY: not-needed': 'DETAILS_READY: yes', '`src/retry.ts`\n\n': '`details/log.md`\n\n' };
    repo.write({ [SAVEPOINT]: sample(changes, repo.path(SAVEPOINT)) });
    sparse(repo, '.savepoint/details/log.md', HUGE);
    assert.match(capped(repo, ['validate', SAVEPOINT], 1).output, /2(\.0)? MB/);
  });

  it('a transcript line over 64 MB, or nested over 200 deep, is skipped and counted', () => {
    const path = writeTranscript('chat.jsonl', `${jsonLines([message('Before')])}{"text":"`);
    truncateSync(path, 400 * MB);
    appendFileSync(path, `"}\n{"text":${'['.repeat(1e6)}${']'.repeat(1e6)}}\n${jsonLines([message('After')])}`);
    assert.equal(stash(path).unreadable, 2);
    assert.deepEqual(storedMessages(repo, MASTER), ['Before', 'After']);
  });

  it("an event's text over 1 MB keeps its head and tail, and states the cut", () => {
    stash(writeTranscript('chat.jsonl', [message(`Head ${'word '.repeat(4 * MB)}tail`)]));
    const [text] = storedMessages(repo, MASTER);
    assert.ok(text.length <= MB && text.startsWith('Head') && text.endsWith('tail'));
    assert.match(text, /MB cut: an event holds at most 1/);
  });

  itInFull('a Point over 40 MB is split into a chain', () => {
    const path = writeTranscript('chat.jsonl', []);
    for (let n = 0; n < 200; n++) appendFileSync(path, jsonLines([message(`${n} ${'word '.repeat(MB / 10)}`)]));
    assert.equal(stash(path).events, 200);
    const sizeOf = (id: string) => Number(repo.git('cat-file', '-s', `${id}:session.jsonl`));
    const sizes = repo.git('rev-list', MASTER).split('\n').map(sizeOf);
    assert.ok(sizes.length === 3 && sizes.every((size) => size <= 40 * MB), String(sizes));
  });
});
