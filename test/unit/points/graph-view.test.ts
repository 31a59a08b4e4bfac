import assert from 'node:assert/strict';
import { drawRow } from '../../../core/points/graph/text';
import { arrange } from '../../../core/points/graph/view';

/** `d:bc` is a Point d with the parents b and c. Small letters are turns, and capitals are stashes. */
function history(text, tips, fields = {}) {
  const points = text.split(' ').map((node) => ({
    id: node[0],
    parents: [...node.slice(2)],
    kind: /[a-z]/.test(node[0]) ? 'turn' : 'stash',
    agent: 'claude',
    session: 'claude/1',
    ...fields[node[0]],
  }));
  return { points, branches: Object.entries(tips).map(([name, tip]) => ({ name, tip })) };
}

const folding = (open = '', apart = '') => ({ open: new Set(open), apart: new Set(apart) });
const shown = ({ rows }) => rows.map(({ point, run }) => (run?.folded ? `(${run.ids.join('')})` : point.id)).join('');
const picture = ({ rows }) =>
  rows
    .flatMap(({ point, lanes }) => drawRow(lanes, point.id))
    .map((line) => line.trimEnd())
    .filter(Boolean);

describe("the graph's rows", () => {
  it('fold three or more turns into the newest, and know where each went', () => {
    const line = history('G:f f:e e:D D:c c:b b:a a', { master: 'G' });
    const view = arrange(line, {}, folding());
    assert.equal(shown(view), 'GfeD(cba)');
    assert.equal(view.positions.get('a'), 4);
    assert.equal(shown(arrange(line, {}, folding('a'))), 'GfeDcba');
    assert.equal(shown(arrange(line)), 'GfeDcba');
  });

  it('fold two Sessions that ran side by side each by itself', () => {
    const other = { session: 'codex/2' };
    const both = history('z:y c:b y:x b:a x:R a:R R', { master: 'R' }, { x: other, y: other, z: other });
    assert.equal(shown(arrange(both, {}, folding())), '(zyx)(cba)R');
  });

  it('fold no fork, join, label or change of Session away', () => {
    const fold = (...args: Parameters<typeof history>) => shown(arrange(history(...args), {}, folding()));
    assert.equal(fold('X:b d:c c:b b:a a', { master: 'd' }), 'Xdcba');
    assert.equal(fold('d:c c:b X:b b:a a', { master: 'd' }), 'dcXba');
    assert.equal(fold('d:c c:bX X b:a a', { master: 'd' }), 'dcXba');
    assert.equal(fold('d:c c:b b:a a', { master: 'd', old: 'b' }), 'dcba');
    assert.equal(fold('c:b b:a a', { master: 'c' }, { a: { session: 'claude/0' } }), 'cba');
  });

  it('keep the rows that were there when a turn arrives', () => {
    assert.equal(shown(arrange(history('c:b b:a a', {}), {}, folding('', 'c'))), 'cba');
    assert.equal(shown(arrange(history('d:c c:b b:a a', {}), {}, folding('', 'd'))), 'd(cba)');
  });

  it('put loose Points in a side lane with dashed lines, or hide them', () => {
    const open = history('y:x x:B B:A A', { master: 'B' });
    const view = arrange(open);
    assert.deepEqual(picture(view), ['  y', '  x', 'B─╯', 'A']);
    const { incoming, outgoing } = view.rows[2].lanes;
    assert.deepEqual([incoming[0].loose, outgoing[0].loose], [true, false]);
    assert.deepEqual(picture(arrange(open, { hideLoose: true })), ['B', 'A']);
  });

  it('never draw accepted lineage as loose', () => {
    const { rows } = arrange(history('x:A J:BA B:A A', { master: 'J' }));
    assert.deepEqual(
      rows[1].lanes.outgoing.map(({ loose }) => loose),
      [false, false],
    );
  });

  it('show a branch with the turns that are bound for it, in the first lane', () => {
    const forked = history('y:C x:B C:A B:A A', { master: 'C', side: 'B' }, { x: { branch: 'side' } });
    assert.deepEqual(picture(arrange(forked, { branch: 'side' })), ['  x', 'B─╯', 'A']);
    assert.equal(shown(arrange(forked, { branch: 'deleted' })), 'yxCBA');
  });

  it('keep the lineage and the trunk through what a filter hides', () => {
    const mixed = history('d:C S:b C:b b:A A', { master: 'd', side: 'S' }, { S: { agent: 'codex' } });
    assert.deepEqual(picture(arrange(mixed, { kind: 'stash' })), ['  S', 'C │', 'A─╯']);
    assert.equal(shown(arrange(mixed, { agent: 'codex' })), 'S');
  });
});
