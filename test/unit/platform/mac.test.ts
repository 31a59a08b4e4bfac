import assert from 'node:assert/strict';
import childProcess from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { join, posix, relative } from 'node:path';
import { mock } from 'node:test';
import { slugOf } from '../../../core/agents/cursor/folders';
import { projectsUnder } from '../../../core/agents/cursor/projects';
import { folderOf, locateChats } from '../../../core/agents/gemini/sessions';
import { transcriptsIn } from '../../../core/agents/pi/sessions';
import { findDrift } from '../../../core/checkpoints/drift';
import { currentFingerprint } from '../../../core/checkpoints/fingerprint';
import { withLock } from '../../../core/platform/lock';
import { pathInside } from '../../../core/platform/paths';
import { pathFinder } from '../../../core/recording/whereabouts';
import { filesAt, ROOT } from '../../../scripts/project';
import { filesOnDisk, restore, undo } from '../../support/checkpoints';
import { tempFolder, useFreshHome } from '../../support/environment';
import { asMac, ignoringCase } from '../../support/mac';
import { tempRepo, TestRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';

const [JOINED, APART] = ['caf\u00e9', 'cafe\u0301'];

describe("a Mac's habits", () => {
  useFreshHome();
  afterEach(() => mock.restoreAll());

  for (const [saved, renamed] of [
    ['notes.txt', 'NOTES.txt'],
    ['src/ui/app.js', 'SRC/UI/app.js'],
  ]) {
    it(`restores ${saved} after it became ${renamed}, and undoes that`, async () => {
      const repo = tempRepo({ [saved]: 'one' }, { config: { 'core.ignoreCase': 'true' } });
      const { id } = await repo.checkpoint();
      repo.git('rm', '--quiet', saved);
      repo.commit({ [renamed]: 'two' });
      await ignoringCase(repo.root, () => restore(repo, id));
      assert.deepEqual(filesOnDisk(repo), { [saved]: 'file one' });
      await ignoringCase(repo.root, () => undo(repo));
      assert.deepEqual(filesOnDisk(repo), { [renamed]: 'file two' });
    });
  }

  it('credits an edit to the file, in whatever case the agent named it', async () => {
    const repo = tempRepo({ 'src/App.ts': '' }, { config: { 'core.ignoreCase': 'true' } });
    const session = { agent: 'claude', id: 'one', path: '', title: '', updatedAt: '', cwd: repo.root };
    const find = pathFinder(await repo.open(), session);
    assert.equal(await ignoringCase(repo.root, async () => find('SRC/app.ts')), 'src/App.ts');
  });

  it('takes a folder with its accents joined or apart for the same one, and leaves the names in it alone', () => {
    assert.equal(pathInside(`/${JOINED}`, `/${APART}/a/${APART}`, posix, 'darwin'), `a/${APART}`);
    assert.equal(pathInside(`/${APART}`, `/${JOINED}/`, posix, 'darwin'), '');
    assert.equal(pathInside(`/${JOINED}`, `/${APART}/a`, posix, 'linux'), undefined);
  });

  it('finds Sessions that were filed by way of /tmp, under a name with joined accents', async function () {
    skipOnWindows(this, 'the paths are those of a Mac');
    const [root, opened] = [`/private/tmp/${APART}`, `/tmp/${JOINED}`];
    const home = new TestRepo(process.env.HOME);
    const hash = createHash('sha256').update(opened).digest('hex');
    const [pi, cursor] = [`pi/--tmp-${JOINED}--/one.jsonl`, `.cursor/projects/${slugOf(opened)}`];
    home.write({ [pi]: '', [`${cursor}/repo.json`]: '', [`gemini/${hash}/chats/session-1.json`]: '' });
    await asMac(async () => {
      assert.deepEqual(await transcriptsIn(home.path('pi'), undefined).locate({ root }), [home.path(pi)]);
      assert.deepEqual(await projectsUnder(root), [home.path(cursor)]);
      const [chat] = await locateChats(home.path('gemini'), root);
      assert.equal(await folderOf(chat, hash), root);
    });
  });

  it('works with a temporary folder behind a link, and leaves nothing there', async () => {
    const repo = tempRepo({ a: '1' });
    const [real, link] = [tempFolder('private'), join(tempFolder(), 'var')];
    symlinkSync(real, link, 'junction');
    mock.method(os, 'tmpdir', () => link);
    const { id } = await repo.checkpoint();
    const saved = await currentFingerprint(await repo.open());
    repo.write({ a: '2' });
    assert.match(JSON.stringify(await findDrift(await repo.open(), saved)), /"path":"a"/);
    await restore(repo, id);
    assert.deepEqual([repo.read('a'), readdirSync(real)], ['1', []]);
  });

  it("breaks a dead process's lock at once, though the host has another name by now", async () => {
    const path = join(tempFolder(), 'lock');
    const { pid: dead } = childProcess.spawnSync('git', ['--version']);
    mock.method(childProcess, 'spawnSync', () => ({ status: 0, stdout: '5F0C-BOOT\n' }));
    let network = 'home';
    mock.method(os, 'hostname', () => `mac.${network}`);
    await asMac(async () => {
      const [owner] = await withLock(path, async () => readdirSync(path));
      mkdirSync(path);
      writeFileSync(join(path, owner.replace(/^\d+/, `${dead}`)), '');
      network = 'office';
      assert.equal(await withLock(path, async () => 'mine', 200), 'mine');
    });
  });

  it('has no flag of GNU alone in a script that Cairn writes or shows', () => {
    const gnu =
      /\b(?:sed (?:-\w+ )*-[ir]|readlink -[fem]|stat (?:-c|--)|date (?:-d|--)|xargs -[rd]|grep -\w*P|(?:cp|mv|ln) -\w*[Tt]|sort -V|echo -[en]|head -n -\d|base64 -w|(?:mktemp|dirname|basename|rm|mkdir) --\w+|timeout \d+)\b/;
    const places = ['core/setup', 'core/milestones/commit', 'plugins', 'hooks', 'commands', 'skills', 'README.md'];
    const found = places
      .flatMap((place) => filesAt(join(ROOT, place)))
      .flatMap((file) => gnu.exec(readFileSync(file, 'utf8'))?.map((use) => `${relative(ROOT, file)}: ${use}`) ?? []);
    assert.deepEqual(found, []);
  });
});
