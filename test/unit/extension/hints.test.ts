import assert from 'node:assert/strict';
import { editorHint } from '../../../extension/ui/hints';

describe('hints in the editor', () => {
  it("name the editor's command or view", () => {
    assert.equal(editorHint('Run `cairn undo`, or try again.'), 'Run Undo Last Restore, or try again.');
    assert.equal(editorHint('See `cairn log --all` and `cairn branch`.'), 'See the Points view.');
  });

  it('drop advice that needs a flag, and keep the rest', () => {
    assert.equal(editorHint('Run `git init` there, or name a repository with --repo.'), 'Run `git init` there.');
    assert.equal(editorHint('Use --force, or move it. Then save.'), 'Move it. Then save.');
    assert.equal(editorHint('Replace it with --force, or choose another place with --output.'), '');
  });

  it('leave whole commands that the editor has nothing for', () => {
    for (const hint of ['Run `cairn run -- npm test`.', 'Run `git fetch --unshallow`, or wait.', ''])
      assert.equal(editorHint(hint), hint);
  });
});
