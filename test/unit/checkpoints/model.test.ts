import fc from 'fast-check';
import assert from 'node:assert/strict';
import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { foldersAbove } from '../../../core/checkpoints/paths';
import { filesOnDisk, restore, undo } from '../../support/checkpoints';
import { tempRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';

const RUNS = Number(process.env.CAIRN_RUNS ?? 2);
const SEED = Number(process.env.CAIRN_SEED ?? 1);

const path = fc.constantFrom('a', 'b c', 'd', 'd/x', 'd/e', 'd/e/y', 'out/z', 'n.log', 'd/m.log');
const text = fc.constantFrom('', 'one\n', 'two\n', 'one\r\n', 'mixed\r\nends\n', '\0binary');
const step = (type, weight, fields = {}) => ({ weight, arbitrary: fc.record({ type: fc.constant(type), ...fields }) });
const anyStep = fc.oneof(
  step('write', 6, { path, text }),
  step('remove', 2, { path }),
  step('rename', 1, { path, to: path }),
  step('chmod', 1, { path, mode: fc.constantFrom(0o644, 0o755) }),
  step('link', 1, { path, to: fc.constantFrom('d', 'a', 'nowhere') }),
  step('ignore', 2, { rules: fc.subarray(['out/', '*.log']) }),
  step('stage', 2),
  step('unstage', 1),
  step('commit', 2),
  step('checkpoint', 3),
  step('restore', 4, { pick: fc.nat(), staged: fc.boolean(), back: fc.boolean() }),
);

const ignores = (files, name) => {
  const rules = files['.gitignore'] ?? '';
  return (rules.includes('out/') && name.startsWith('out/')) || (rules.includes('*.log') && name.endsWith('.log'));
};

async function play(config, steps) {
  const repo = tempRepo({ a: 'one\n', 'd/x': 'two\n' }, { config });
  const saved = [];
  const index = () => repo.git('ls-files', '--stage');
  const names = (...args) => repo.git(...args, '-z').split('\0');
  const visible = () => {
    const [files, tracked] = [filesOnDisk(repo), names('ls-files')];
    return Object.fromEntries(
      Object.entries(files).filter(([name]) => tracked.includes(name) || !ignores(files, name)),
    );
  };
  const exists = (name) => name in filesOnDisk(repo);
  const makeRoom = (name) => {
    for (const folder of foldersAbove(name).filter(exists)) rmSync(repo.path(folder));
    rmSync(repo.path(name), { recursive: true, force: true });
    mkdirSync(dirname(repo.path(name)), { recursive: true });
  };
  // A file that Git calls unmodified comes back as Git would check it out.
  const loosely = (value, exactEndings = false) => {
    const content = config['core.fileMode'] === 'false' ? value?.replace(/^exec/, 'file') : value;
    return config['core.autocrlf'] && !exactEndings ? content?.replaceAll('\r\n', '\n') : content;
  };

  const actions = {
    write({ path, text }) {
      if (!filesOnDisk(repo)[path]?.match(/^(file|exec)/)) makeRoom(path);
      repo.write({ [path]: text });
    },
    remove: ({ path }) => makeRoom(path),
    rename({ path, to }) {
      if (!exists(path)) return;
      renameSync(repo.path(path), repo.path('moving'));
      makeRoom(to);
      renameSync(repo.path('moving'), repo.path(to));
    },
    chmod: ({ path, mode }) => exists(path) && lstatSync(repo.path(path)).isFile() && chmodSync(repo.path(path), mode),
    link({ path, to }) {
      makeRoom(path);
      symlinkSync(to, repo.path(path));
    },
    ignore: ({ rules }) => repo.write({ '.gitignore': rules.join('\n') }),
    stage: () => repo.git('add', '-A'),
    unstage: () => repo.git('reset', '--quiet'),
    commit: () => repo.commit(),
    async checkpoint() {
      const { id } = await repo.checkpoint();
      const changed = names('--no-optional-locks', 'status', '--porcelain', '-uall', '--no-renames');
      saved.push({ id, files: visible(), index: index(), changed: changed.map((line) => line.slice(3)) });
    },
    async restore({ pick, staged, back }) {
      const target = saved[pick % saved.length];
      const [before, seen, indexBefore] = [filesOnDisk(repo), visible(), index()];
      const head = repo.git('rev-parse', 'HEAD');
      const staying = Object.keys(before).filter(
        (name) => !(name in target.files) && (!(name in seen) || ignores(target.files, name)),
      );
      const blocked = (name) => staying.some((each) => each.startsWith(`${name}/`) || name.startsWith(`${each}/`));
      const { kept, safety } = await restore(repo, target.id, { staged });
      const after = filesOnDisk(repo);

      const wanted = Object.keys(target.files).filter((name) => !blocked(name));
      assert.deepEqual(Object.keys(after).sort(), [...staying, ...wanted].sort());
      for (const name of staying) assert.equal(after[name], before[name], name);
      for (const name of wanted) {
        const raw = target.changed.includes(name);
        assert.equal(loosely(after[name], raw), loosely(target.files[name], raw), name);
      }
      for (const name of Object.keys(target.files).filter(blocked)) assert.ok(kept.some((each) => each.path === name));
      assert.equal(index(), staged ? target.index : indexBefore);
      assert.equal(repo.git('rev-parse', 'HEAD'), head);
      if (!back) return;
      // After a restore that changed nothing, an undo would take back an earlier one.
      if (safety !== null) await undo(repo);
      assert.deepEqual([filesOnDisk(repo), index()], [before, indexBefore]);
    },
  };
  await actions.checkpoint();
  for (const each of steps) await actions[each.type](each);
}

describe('any sequence of edits, Checkpoints and restores', () => {
  for (const config of [{}, { 'core.autocrlf': 'true' }, { 'core.fileMode': 'false' }]) {
    it(`agrees with a simple model, under ${JSON.stringify(config)}`, async function () {
      skipOnWindows(this, 'files have no executable bit');
      this.timeout(RUNS * 60_000);
      const steps = fc.array(anyStep, { minLength: 40, maxLength: 40 });
      const property = fc.asyncProperty(steps, (each) => play(config, each));
      await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    });
  }
});
