import fc from 'fast-check';
import assert from 'node:assert/strict';
import { layOut, simplify, widthOf } from '../../../core/points/graph/layout';
import { drawRow } from '../../../core/points/graph/text';

/** `d:bc` is a node d with the parents b and c. */
const parse = (text) => text.split(' ').map((node) => ({ id: node[0], parents: [...node.slice(2)] }));

function picture(text, trunk?) {
  const nodes = parse(text);
  const lines = layOut(nodes, trunk).flatMap((row, index) => drawRow(row, nodes[index].id));
  return `\n${lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd()}`;
}

const histories = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 60, size: 'max' })
  .map((picks) =>
    picks
      .map((pick, n) => ({ id: `${n}`, parents: n === 0 ? [] : [...new Set(pick.map((p) => `${p % n}`))] }))
      .reverse(),
  );
const SEEDED = { seed: Number(process.env.CAIRN_SEED ?? 1), numRuns: 300 };

describe('the graph layout', () => {
  it('draws a fork and its join', () => {
    assert.equal(
      picture('d:bc c:a b:a a', 'd'),
      `
d
├─╮
│ c
b │
a─╯`,
    );
  });

  it('keeps the trunk in the first lane below a newer side branch', () => {
    assert.equal(
      picture('e:b d:c c:a b:a a', 'd'),
      `
  e
d │
c │
│ b
a─╯`,
    );
  });

  it('keeps several roots apart, and a crossing apart from a join', () => {
    assert.equal(
      picture('f:c e:b d:c c b a', 'f'),
      `
f
│ e
│ │ d
c─│─╯
  │
  b

  a`,
    );
  });

  it('stays narrow when many Sessions fork from one Point', () => {
    const forks = Array.from({ length: 500 }, (_, n) => ({ id: `${n}`, parents: ['base'] }));
    assert.equal(Math.max(...layOut([...forks, { id: 'base', parents: [] }], 'base').map(widthOf)), 6);
  });

  it('leads every edge to its parent, and lets nothing collide', () => {
    fc.assert(
      fc.property(histories, fc.option(fc.nat(), { nil: undefined }), (nodes, pick) => {
        const trunk = pick === undefined ? undefined : nodes[pick % nodes.length].id;
        const rows = layOut(nodes, trunk);
        const lanes = (lines) => lines.map(({ lane }) => lane);
        const follow = (index, lane) => {
          if (lanes(rows[index].incoming).includes(lane)) return nodes[index].id;
          assert.ok(lanes(rows[index].passing).includes(lane), 'the line breaks off');
          return follow(index + 1, lane);
        };
        for (const [index, row] of rows.entries()) {
          assert.ok(!lanes(row.passing).includes(row.lane), 'a line runs through a node');
          assert.deepEqual(
            lanes(row.outgoing).map((lane) => follow(index + 1, lane)),
            nodes[index].parents,
          );
          const above = index === 0 ? [] : lanes([...rows[index - 1].outgoing, ...rows[index - 1].passing]);
          assert.deepEqual(lanes([...row.incoming, ...row.passing]).sort(), [...new Set(above)].sort());
          if (nodes[index].id === trunk) assert.equal(row.lane, 0);
        }
        const half = nodes.length >> 1;
        assert.deepEqual(layOut(nodes.slice(0, half), trunk), rows.slice(0, half));
      }),
      SEEDED,
    );
  });

  it('keeps exactly the lineage of the nodes that a filter leaves', () => {
    const ancestry = (nodes) => {
      const found = new Map();
      for (const { id, parents } of nodes.toReversed())
        found.set(id, new Set(parents.flatMap((p) => [p, ...found.get(p)])));
      return found;
    };
    const isKept = (id) => id % 3 !== 1;
    fc.assert(
      fc.property(histories, (nodes) => {
        const before = ancestry(nodes);
        for (const [id, ancestors] of ancestry(simplify(nodes, (node) => isKept(node.id)))) {
          assert.deepEqual(ancestors, new Set([...before.get(id)].filter(isKept)));
        }
      }),
      SEEDED,
    );
  });
});
