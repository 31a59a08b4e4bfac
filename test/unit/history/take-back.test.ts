import fc from 'fast-check';
import assert from 'node:assert/strict';
import { byteLines, takeBack } from '../../../core/platform/align';

const SEEDED = { seed: 8, numRuns: 2000 };

const merge = (...texts: [string, string, string]) =>
  takeBack(Buffer.from(texts[0]), Buffer.from(texts[1]), Buffer.from(texts[2]))?.toString();

describe('taking a change out of a file', () => {
  it('never changes a line that the turn did not touch, and restores every one that it did', () => {
    const edit = fc.constantFrom('keep', 'keep', 'keep', 'keep', 'replace', 'delete', 'insert');
    const slot = fc.record({ edit, byTurn: fc.boolean(), ending: fc.constantFrom('\n', '\r\n') });
    let merged = 0;
    fc.assert(
      fc.property(fc.array(slot, { minLength: 4, maxLength: 25 }), (slots) => {
        const file = (turn: boolean, later: boolean) =>
          slots
            .flatMap(({ edit, byTurn, ending }, at) => {
              const [old, fresh] = [`line ${at}${ending}`, `new ${at}${ending}`];
              const edits = { keep: [old], replace: [fresh], delete: [], insert: [old, fresh] };
              return (byTurn ? turn : later) ? edits[edit] : old;
            })
            .join('');
        const result = merge(file(false, false), file(true, false), file(true, true));
        const changed = slots.flatMap(({ edit, byTurn }, at) => (edit === 'keep' ? [] : { byTurn, at }));
        const close = changed.some((a) => changed.some((b) => a.byTurn !== b.byTurn && Math.abs(a.at - b.at) <= 1));
        if (result === undefined) return assert.ok(close, 'a conflict between edits that are apart');
        merged++;
        assert.equal(result, file(false, true));
      }),
      SEEDED,
    );
    assert.ok(merged > 1000, `only ${merged} merged`);
  });

  it('puts between markers the lines as they are, and as they were before the turn', () => {
    const edit = fc.constantFrom('keep', 'keep', 'replace', 'delete', 'insert');
    fc.assert(
      fc.property(fc.array(fc.tuple(edit, edit), { maxLength: 12 }), (slots) => {
        const file = (side?: 0 | 1) =>
          slots
            .map((edits, at) => {
              const [old, fresh] = [`line ${at}\n`, `side ${side} ${at}\n`];
              return { keep: old, replace: fresh, delete: '', insert: old + fresh }[edits[side] ?? 'keep'];
            })
            .join('');
        const [before, after, now] = [file(0), file(), file(1)];
        const result = takeBack(Buffer.from(before), Buffer.from(after), Buffer.from(now), 'then').toString();
        const resolved = (side: string) => result.replace(/<{7} now\n([^]*?)={7}\n([^]*?)>{7} then\n/g, side);
        const of = (text: string, side: number) => text.match(new RegExp(`side ${side}.*`, 'g'));
        assert.deepEqual([of(resolved('$1'), 1), of(resolved('$2'), 0)], [of(now, 1), of(before, 0)]);
        for (const [at, edits] of slots.entries()) {
          const isKept = edits.every((each) => each === 'keep' || each === 'insert');
          for (const side of isKept ? ['$1', '$2'] : []) assert.equal(resolved(side).split(`line ${at}\n`).length, 2);
        }
      }),
      SEEDED,
    );
  });

  it('leaves the rest alone among lines that repeat, and does nothing a second time', () => {
    const lines = fc.array(fc.constantFrom('}\n', '\n', 'x\n'), { maxLength: 8 }).map((each) => each.join(''));
    fc.assert(
      fc.property(lines, lines, lines, lines, (before, after, tail, editedTail) => {
        const file = (head: string, end: string) => `${head}a\nb\nc\nd\ne\nf\ng\nh\ni\n${end}`;
        const [old, changed, wanted] = [file(before, tail), file(after, tail), file(before, editedTail)];
        assert.equal(merge(old, changed, file(after, editedTail)), wanted);
        assert.ok([wanted, undefined].includes(merge(old, changed, wanted)));
      }),
      SEEDED,
    );
  });

  it("gives restored lines the file's own endings, where a checkout would write others", () => {
    assert.equal(merge('a\r\nb\r\nc\r\nd\r\n', 'a\r\nB\r\nc\r\nd\r\n', 'a\nB\nc\r\nD\n'), 'a\nb\nc\r\nD\n');
  });

  it('takes back a change of line endings, and a final line break', () => {
    assert.equal(merge('a\r\nb\nc\nd', 'a\nb\nc\nd\n', 'a\nb\nc\nd\n'), 'a\r\nb\nc\nd');
    assert.equal(merge('a\nb\nc', 'a\nb\nc\n', 'A\nb\nc\n'), 'A\nb\nc');
  });

  it('keeps bytes that are not UTF-8', () => {
    const [before, after, now] = ['a\nb\nc\n', 'A\nb\nc\n', 'A\nb\n\xe9\n'].map((text) => Buffer.from(text, 'latin1'));
    assert.deepEqual(byteLines(takeBack(before!, after!, now!)!), ['a\n', 'b\n', '\xe9\n']);
  });
});
