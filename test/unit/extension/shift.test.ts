import assert from 'node:assert/strict';
import { shiftLines } from '../../../extension/blame/shift';

describe('the marks of blame, after an edit', () => {
  const cases: [string, number[], string, string][] = [
    ['typing in a line', [1, 2, 1, 2], 'x', 'a-c'],
    ['lines pasted above a line', [1, 0, 1, 0], 'x\ny\n', 'a--bc'],
    ['Enter at the end of a line', [1, 5, 1, 5], '\r\n  ', 'ab-c'],
    ['a deleted line', [1, 0, 2, 0], '', 'ac'],
    ['two lines joined', [0, 5, 1, 0], '', '-c'],
  ];
  for (const [name, [line, character, endLine, endCharacter], text, expected] of cases) {
    it(`follow ${name}`, () => {
      const range = { start: { line, character }, end: { line: endLine, character: endCharacter } };
      const shifted = shiftLines(['a', 'b', 'c'], { range, text });
      assert.equal(shifted.map((mark) => mark ?? '-').join(''), expected);
    });
  }
});
