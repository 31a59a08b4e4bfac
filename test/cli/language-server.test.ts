import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { startLanguageServer } from '../support/language-client';
import { tempRepo } from '../support/repo';
import { sample, sampleMarker } from '../support/sample-savepoint';
import { fakeToken } from '../support/secrets';

const SAVEPOINT = '.savepoint/SAVEPOINT.md';
const DRIFTED = ['drift', 'validation-stale'];

function save(repo) {
  const { code, stdout, stderr } = cairn(repo, [
    ...['save', '--goal', 'Retry uploads', '--current-state', 'Half done', '--next-action', 'Cap the delay'],
    ...['--project-status', 'passed', '--validation-command', 'npm test', '--validation-result', 'passed'],
    ...['--validation-summary', '31 tests', '--assert-no-active-commands', '--files-to-inspect-first', 'src/retry.ts'],
  ]);
  assert.equal(code, 0, stdout + stderr);
}

function savedRepo() {
  const repo = tempRepo({ 'src/retry.ts': 'one\n', 'src/upload.ts': 'one\n' });
  repo.write({ 'src/retry.ts': 'two\n' });
  save(repo);
  return repo;
}

describe('the language server', () => {
  const started = [];
  let server;
  async function start(options?) {
    started.push((server = await startLanguageServer(options)));
    return server;
  }
  afterEach(() => Promise.all(started.splice(0).map(({ stop }) => stop())));

  it('names a drifted file where the Savepoint names it, until the change is undone', async () => {
    const repo = savedRepo();
    const file = await (await start()).open(repo.path(SAVEPOINT));
    repo.write({ 'src/retry.ts': 'six\n' });
    await server.workspaceChanged();
    const drift = (await file.shows(...DRIFTED)).find(({ code }) => code === 'drift');
    assert.equal(drift.message, 'src/retry.ts has drifted: modified since this Savepoint was saved.');
    assert.equal(file.text(drift.range), 'src/retry.ts');
    assert.equal(drift.severity, 2);

    const [{ command }] = await file.request('codeAction', 'passed: `npm test`');
    assert.deepEqual([command.command, command.arguments], ['cairn.refreshSavepoint', [file.uri]]);

    repo.write({ 'src/retry.ts': 'two\n' });
    await server.workspaceChanged();
    await file.shows();
  });

  it('lints each keystroke with the drift it knows, and compares again on saving', async () => {
    const repo = savedRepo();
    repo.write({ 'src/upload.ts': 'two\n' });
    const file = await (await start()).open(repo.path(SAVEPOINT));
    const drift = (await file.shows(...DRIFTED)).find(({ code }) => code === 'drift');
    assert.match(file.text(drift.range), /^- Fingerprint: `\w+`$/);

    repo.write({ 'src/upload.ts': 'one\n' });
    await file.replace('Retry uploads', 'TBD');
    await file.shows('field-placeholder', ...DRIFTED);
    await file.notify('didSave');
    await file.shows('field-placeholder');
  });

  it('compares again when a refresh brings a new fingerprint', async () => {
    const repo = savedRepo();
    repo.write({ 'src/upload.ts': 'two\n' });
    const file = await (await start()).open(repo.path(SAVEPOINT));
    await file.shows(...DRIFTED);
    save(repo);
    repo.write({ 'src/retry.ts': null });
    await file.replace(file.text(), repo.read(SAVEPOINT));
    const diagnostics = await file.shows('required-file-missing', ...DRIFTED);
    assert.match(diagnostics.find(({ code }) => code === 'drift').message, /^src\/retry.ts .* deleted/);
  });

  it('warns when a check that the Savepoint calls passed is seen to fail', async () => {
    const repo = savedRepo();
    const file = await (await start()).open(repo.path(SAVEPOINT));
    assert.equal(cairn(repo, ['run', '--', process.execPath, '--eval', 'process.exit(1)']).code, 1);
    await server.workspaceChanged();
    await file.shows('validation-failing');
  });

  it('names twenty drifted files, those that it mentions first, and counts the rest', async () => {
    const repo = savedRepo();
    repo.write({ ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`a${n}.ts`, ''])), 'src/retry.ts': '' });
    const file = await (await start()).open(repo.path(SAVEPOINT));
    const messages = (await file.shows(...Array(21).fill('drift'), 'validation-stale')).map(({ message }) => message);
    assert.ok(messages.some((message) => message.startsWith('src/retry.ts')));
    assert.ok(messages.some((message) => message.startsWith('11 more files')));
  });

  it('mends unsaved text through its quick fixes, at exact places under CRLF and emoji', async () => {
    const repo = savedRepo();
    const token = fakeToken();
    const text = repo.read(SAVEPOINT).replaceAll('\n', '\r\n');
    const file = await (await start({ ipc: true })).open(repo.path(SAVEPOINT), text);
    const mend = async (needle) => file.edit((await file.request('codeAction', needle))[0].edit.changes[file.uri][0]);

    await file.replace('Retry uploads', `🔑 Rotate ${token}`);
    assert.equal(file.text((await file.shows('secret'))[0].range), token);
    await mend(token);
    await file.replace('PROMPT_READY: yes', 'PROMPT_READY: YES');
    await file.shows('marker-value');
    await mend('YES');
    await file.replace(`PATH: ${repo.path(SAVEPOINT)}`, `PATH: ${repo.path('moved/SAVEPOINT.md')}`);
    await file.shows('path-mismatch');
    await mend(repo.path('moved'));
    await file.shows();
    assert.equal(file.text(), text.replace('Retry uploads', '🔑 Rotate [redacted]'));
  });

  it('completes, explains and links', async () => {
    const repo = savedRepo();
    const file = await (await start()).open(repo.path(SAVEPOINT));
    const completions = await file.request('completion', 'not-needed');
    assert.deepEqual(
      completions.map(({ label }) => label),
      ['yes', 'no', 'not-needed'],
    );
    assert.match((await file.request('hover', 'RESUME_READY:')).contents.value, /fresh agent/);
    const [link] = await file.request('documentLink');
    assert.deepEqual(
      [file.text(link.range), link.target],
      ['src/retry.ts', pathToFileURL(repo.path('src/retry.ts')).href],
    );
  });

  it('leaves an unrelated SAVEPOINT.md alone, and checks details only beside a Savepoint', async () => {
    const leak = `Use ${fakeToken()}\n`;
    const repo = tempRepo({ 'sql/SAVEPOINT.md': leak, 'notes/SAVEPOINT.md': sampleMarker() });
    await start();
    const manual = await server.open(repo.path('sql/SAVEPOINT.md'));
    const unrelated = await server.open(repo.path('sql/details/a.md'), leak);
    const detail = await server.open(repo.path('notes/details/a.md'), leak);
    await detail.shows('secret');
    await manual.shows();
    await unrelated.shows();
    assert.equal(await manual.request('hover'), null);
    await detail.notify('didClose');
    await detail.shows();
  });

  it('says so when there is no repository to compare with', async () => {
    const path = join(tempFolder(), 'SAVEPOINT.md');
    const file = await (await start()).open(path, sample({}, path));
    assert.match((await file.shows('drift-unchecked'))[0].message, /Git repository/);
  });

  it('refuses text past 2 MB', async () => {
    const file = await (await start()).open(join(tempFolder(), SAVEPOINT), 'x'.repeat(2 * 1024 * 1024 + 1));
    await file.shows('file-too-large');
  });

  it('lints only the text in Restricted Mode', async () => {
    const repo = savedRepo();
    repo.write({ 'src/retry.ts': null });
    const changes = (text) => text.replace('Half done', '`details/gone.md`').replace('not-needed', 'maybe');
    const open = () => server.open(repo.path(SAVEPOINT), changes(repo.read(SAVEPOINT)));
    await start({ trusted: false });
    const restricted = await open();
    const detail = await server.open(repo.path('.savepoint/details/a.md'), fakeToken());
    await server.workspaceChanged();

    // A trusted server that starts later has read the disk and Git by the time that we look.
    await start();
    await (await open()).shows('marker-value', 'detail-missing', 'required-file-missing', ...DRIFTED);
    assert.deepEqual(await restricted.request('documentLink'), []);
    await restricted.shows('marker-value');
    await detail.shows('secret');
  });
});
