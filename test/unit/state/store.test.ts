import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FILES, FOLDERS, MARKERS, type FileDeclaration } from '../../../core/state/declarations';
import { markers, stateFile, stateKeys, stateProblems, type StateFile } from '../../../core/state/store';
import { tempFolder } from '../../support/environment';
import { TestRepo } from '../../support/repo';
import { DAMAGE, kindOf, LOCK_NAMES, NEWER, pathOfState, setState, spelled, stateOnDisk } from '../../support/state';
import { readStored } from '../../support/stored';

/** As the release wrote them, but for the names of folders outside the repository. */
const RELEASED: Record<string, string> = readStored('0.1.0', 'every-file.json');

describe('state files', () => {
  let repo: TestRepo;
  let owner: { gitDir: string; commonDir: string };
  const clearHome = () => rmSync(join(process.env.HOME, '.cairn'), { recursive: true, force: true });
  const problems = () => stateProblems(owner).map(({ code, message }) => `${code} ${message.split(/ is | has /)[0]}`);

  beforeEach(() => {
    repo = new TestRepo(tempFolder());
    owner = { gitDir: repo.path('.git'), commonDir: repo.path('.git') };
    clearHome();
    for (const [name, content] of Object.entries(RELEASED)) setState(repo, name, content);
  });
  after(clearHome);

  it('of the last release all open whole', () => {
    assert.deepEqual(problems(), []);
    assert.equal(markers(owner, 'savedHere').list().length, 1);
  });

  for (const [kind, declared] of Object.entries<FileDeclaration>(FILES)) {
    const name = Object.keys(RELEASED).find((each) => kindOf(each) === kind);
    // A kind that is new since the release has no file of it.
    if (name === undefined) continue;
    const open = (): StateFile<unknown> =>
      stateKeys(owner, kind as never)
        .map((key) => (stateFile as (...args: unknown[]) => StateFile<unknown>)(owner, kind, key))
        .find(({ path }) => path === pathOfState(repo, name));
    const value = JSON.parse(RELEASED[name]);
    const onDisk = () => readFileSync(pathOfState(repo, name), 'utf8');

    describe(spelled(declared), () => {
      it('is written back as the last release reads it', async () => {
        const file = open();
        await file.write(file.read());
        assert.deepEqual(JSON.parse(onDisk()), value);
      });

      it('is refused by name when newer, and never overwritten or removed', async () => {
        const file = open();
        setState(repo, name, NEWER);
        const refusal = { code: 'newer-format', message: `${file.path} has format 2, which this version cannot read.` };
        assert.throws(() => file.read(), refusal);
        for (const next of [value, undefined]) {
          await assert.rejects(file.write(next), refusal);
          await file.writeUnlessNewer(next);
        }
        file.discardDamaged();
        assert.deepEqual([onDisk(), file.glance(), problems()], [NEWER, undefined, [`newer-format ${file.path}`]]);
      });

      it(`is ${declared.damaged} when damaged`, async () => {
        const file = open();
        for (const damage of ['empty', 'cut short', 'of the wrong shape']) {
          const bytes = Buffer.from(DAMAGE[damage](Buffer.from(RELEASED[name])));
          setState(repo, name, bytes);
          assert.deepEqual(problems(), declared.damaged === 'rebuilt' ? [] : [`damaged-state ${file.path}`]);
          if (declared.damaged === 'refused') {
            assert.throws(() => file.read(), { code: 'damaged-state' });
            await assert.rejects(file.write(value), { code: 'damaged-state' });
            continue;
          }
          assert.deepEqual([file.read(), onDisk()], [undefined, bytes.toString()], 'Reading writes nothing.');
          await file.write(value);
          const copies = Object.entries(stateOnDisk(repo)).filter(([each]) => each.startsWith(`${name}.damaged-`));
          assert.deepEqual(
            [file.read(), copies.map(([, content]) => content), problems()],
            [
              value,
              declared.damaged === 'rebuilt' ? [] : [bytes],
              copies.map(([each]) => `damaged-state ${pathOfState(repo, each)}`),
            ],
          );
          file.discardDamaged();
        }
      });
    });
  }

  it('keep the keys that this version does not know, and drop a known one that was left out', async () => {
    const unpruned = { count: 1, bytes: 2, inner: true };
    setState(repo, 'checkpoints.json', JSON.stringify({ worktree: 'a', last: 1, unpruned, outer: [1] }));
    const file = stateFile(owner, 'ledger');
    await file.update((known) => ({ ...known, last: 2 }));
    assert.deepEqual(file.read(), { worktree: 'a', last: 2, unpruned, outer: [1] });
    await file.write({ worktree: 'a', last: 3 });
    assert.deepEqual(file.read(), { worktree: 'a', last: 3, outer: [1] });
  });

  it('lose no change of many made at once', async () => {
    const file = stateFile(owner, 'binding', 'one.two');
    const add = (id: string) => file.update((known) => ({ points: [...(known?.points ?? []), id] }));
    await Promise.all([...'abcdef'].map(add));
    assert.deepEqual(file.read().points.sort(), [...'abcdef']);
  });

  it('have the locks that the last release takes, since it may run beside this one', () => {
    const released = [
      ...['checkpoints', 'captions.json', 'evidence', 'resumed.json', 'spans.json', 'commit', 'savepoint'],
      ...['turns/*.json', 'edits/*/*.json', 'shared/sessions/*', 'shared/forgotten.json', 'shared/forget'],
    ];
    assert.deepEqual(
      released.filter((name) => !LOCK_NAMES.includes(`${name}.lock`)),
      [],
    );
  });

  it('are each in docs/formats.md, with their scope, version and fate', () => {
    const page = readFileSync(join(__dirname, '../../../docs/formats.md'), 'utf8');
    const rows = page.slice(page.indexOf('## State files')).matchAll(/^\| `(.+?)` +\| (\w+) +\| (\S+) +\| (.+?) +\|/gm);
    const declared = [
      ...Object.values(FILES).map((each) => [each.name, each.scope, `${each.version}`, each.damaged]),
      ...Object.values(MARKERS).map((each) => [each.name, each.scope, 'marker', 'no effect']),
      ...Object.values(FOLDERS).map((each) => [`${each.name}/`, each.scope, 'folder', 'rebuilt']),
    ];
    assert.deepEqual(Array.from(rows, (row) => row.slice(1)).sort(), declared.sort());
  });
});
