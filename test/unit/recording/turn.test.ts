import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { editTimes } from '../../../core/recording/edits';
import { KEPT_STATES, latestTurn, withHookState, type Turn } from '../../../core/recording/turn';
import { tempRepo } from '../../support/repo';

const many = (count: number, folder: string, value: object) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`.git/cairn/${folder}/${n}.json`, JSON.stringify(value)]),
  );

describe('what the hooks keep about each Session', () => {
  it('is bounded, and outlasts newer Sessions while its turn is under way', async () => {
    const repo = tempRepo({});
    const open = await repo.open();
    const states = () => readdirSync(repo.path('.git/cairn/turns'));
    const whole = (turn: Partial<Turn>): Turn => ({
      session: { agent: 'claude', id: 'a', path: '' },
      startedAt: 0,
      prompt: '',
      optedOut: false,
      ...turn,
    });
    const keep = (id: string, turn: Partial<Turn>) =>
      withHookState(open, id, async (state) => void (state.turn = whole(turn)));
    const age = (hours: number) => {
      const time = Date.now() / 1000 - hours * 3600;
      for (const name of states()) utimesSync(repo.path(`.git/cairn/turns/${name}`), time, time);
    };
    await keep('working', { startedAt: 1 });
    await keep('stopped', { stoppedAt: 1 });
    age(1);
    repo.write(many(KEPT_STATES + 100, 'turns', { turn: whole({ stoppedAt: 1 }) }));
    await keep('new', { startedAt: 2 });
    assert.equal(states().length, KEPT_STATES + 1);
    assert.deepEqual(
      ['working', 'stopped', 'new'].map((id) => latestTurn(open, id)),
      [whole({ startedAt: 1 }), undefined, whole({ startedAt: 2 })],
    );

    age(25);
    repo.write(many(KEPT_STATES + 100, 'turns', {}));
    await keep('newer', {});
    assert.deepEqual([states().length, latestTurn(open, 'working')], [KEPT_STATES, undefined]);
  });

  it('holds no edits of Sessions whose transcripts are gone', async () => {
    const repo = tempRepo({ transcript: '' });
    const note = async (id: string, name: string) =>
      editTimes(await repo.open(), { agent: 'claude', id, path: repo.path(name), title: '', updatedAt: '' });
    await note('kept', 'transcript');
    repo.write({ deleted: '' });
    await note('gone', 'deleted');
    repo.write({ deleted: null });
    repo.write(many(97, 'edits/claude', { transcript: repo.path('deleted'), edits: [] }));
    await note('new', 'transcript');
    assert.deepEqual(readdirSync(repo.path('.git/cairn/edits/claude')).sort(), ['kept.json', 'new.json']);
  });
});
