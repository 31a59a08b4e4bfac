import assert from 'node:assert/strict';
import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { observe, readStored, STORED, unpack } from '../support/stored';

for (const version of readdirSync(STORED)) {
  describe(`a repository written by ${version}`, () => {
    it('opens whole', () => {
      assert.deepEqual(JSON.parse(JSON.stringify(observe(unpack(version)))), readStored(version, 'expected.json'));
    });

    it('gives back its files and staging, and its shared files', () => {
      const repo = unpack(version);
      const worktree = join(tempFolder(), 'work');
      cairnJson(repo, ['resume', 'master', '--worktree', worktree]);
      assert.deepEqual(cairnJson(worktree, ['load']).drift, []);
      const { id } = cairnJson(repo, ['checkpoint', 'list']).find(({ description }) => description === 'Half staged');
      cairnJson(repo, ['checkpoint', 'restore', id, '--staged', '--yes']);
      assert.deepEqual(
        [repo.read('cart.js'), repo.git('show', ':cart.js'), repo.read('tax.js'), readlinkSync(repo.path('link'))],
        ['working\n', 'staged', 'export const rate = 0.2;\r\n', 'cart.js'],
      );
    });

    it('takes new history on top', () => {
      const repo = unpack(version);
      const [[{ number }], [, aside]] = [cairnJson(repo, ['checkpoint', 'list']), cairnJson(repo, ['branch'])];
      assert.equal(cairnJson(repo, ['checkpoint', 'create']).number, number + 1);
      new HookedClaude(repo).transcript.turn('Go on', 'Done.');
      const { branch, parents } = cairnJson(repo, ['stash']);
      assert.deepEqual({ branch, parents }, { branch: aside.name, parents: [aside.tip] });
    });
  });
}
