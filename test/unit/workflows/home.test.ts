import assert from 'node:assert/strict';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planRevert } from '../../../core/history/revert';
import { stash } from '../../../core/recording/stash';
import { underWayWarnings } from '../../../core/recording/under-way';
import { runHook } from '../../../core/workflows/hooks/run';
import { readStatus } from '../../../core/workflows/status';
import { restore } from '../../support/checkpoints';
import { HookedClaude } from '../../support/hooked';
import { tempRepo } from '../../support/repo';
import { turnIn } from '../../support/turns';

describe('a repository of dotfiles', () => {
  const realHome = process.env.HOME;
  let repo;
  const problems = async () => (await readStatus(await repo.open())).problems.map(({ code }) => code);

  beforeEach(() => (repo = tempRepo({ '.profile': 'one', '.claude/settings.json': '{}' })));
  afterEach(() => (process.env.HOME = realHome));

  it('is not recorded until asked, and then without the agents', async () => {
    process.env.HOME = repo.root;
    const claude = new HookedClaude(repo);
    const fire = (event, fields) =>
      runHook(event, Buffer.from(JSON.stringify(claude.payload(event, fields))), repo.root);
    const begin = async (prompt) => {
      await fire('prompt', { prompt });
      claude.transcript.prompt(prompt);
    };
    const end = async (files) => {
      claude.edit(files);
      claude.transcript.answer('Done.');
      await fire('stop', { last_assistant_message: 'Done.' });
    };
    await begin('First');
    await end({ '.profile': 'two' });
    assert.deepEqual(
      [repo.git('for-each-ref', '--format=%(refname)'), repo.exists('.git/cairn')],
      ['refs/heads/main', false],
    );
    assert.deepEqual(await problems(), ['home-not-recorded']);
    const { id, warnings } = await stash(await repo.open(), {});
    assert.ok(id);
    assert.match(warnings.join(), /no Checkpoint.*home folder/);
    assert.equal(repo.git('for-each-ref', 'refs/checkpoints'), '');

    repo.git('config', 'cairn.recordHome', 'true');
    const open = await repo.open();
    await begin('Second');
    assert.match((await underWayWarnings(open)).join(), /Claude Code has a turn under way/);
    await end({ '.profile': 'three', '.codex/auth.json': '{}', '.claude.json': '{}', '.claude/settings.json': '[]' });
    assert.deepEqual([await problems(), await underWayWarnings(open)], [[], []]);
    const point = repo.git('rev-parse', `refs/points/sessions/claude/${claude.id}`);
    const { written, deleted } = await applyRestore(open, await planRevert(open, point));
    assert.deepEqual([written, deleted], [['.profile'], []]);
    assert.doesNotMatch(repo.git('rev-list', '--objects', '--glob=refs/checkpoints'), /jsonl|auth|claude\.json/);
  });

  it("restores and reverts a project's settings, but never an agent's own, whatever was stored", async () => {
    const { id } = await repo.checkpoint();
    const point = await turnIn(repo, 'Edit', { '.profile': 'two', '.claude/settings.json': '[]', '.claude/log': 'x' });
    const planned = await planRevert(await repo.open(), point);
    assert.deepEqual([planned.written, planned.deleted], [['.claude/settings.json', '.profile'], ['.claude/log']]);

    process.env.HOME = repo.root;
    const kept = [{ path: '.claude', reason: 'agent-folder' }];
    for (const outcome of [await planRevert(await repo.open(), point), await restore(repo, id)])
      assert.deepEqual([outcome.written, outcome.deleted, outcome.kept], [['.profile'], [], kept]);
    repo.commit();
    assert.deepEqual((await restore(repo, id)).written, []);
  });
});
