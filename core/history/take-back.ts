import { hunksBetween, type Hunk } from './align';

/** One character a byte, so that any encoding comes through unchanged. Each line keeps its ending. */
export const byteLines = (content: Buffer): string[] => content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isBinary = (content: Buffer): boolean => content.subarray(0, 8000).includes(0);

const withLf = (line: string) => line.replace(/\r\n$/, '\n');

const endingOf = (line = '') => /\r?\n$/.exec(line)?.[0];

/** Whether two files differ at most in their line endings. */
export function sameText(a: Buffer, b: Buffer): boolean {
  const text = (content: Buffer) => content.toString('latin1').replaceAll('\r\n', '\n');
  return a.equals(b) || (!isBinary(a) && !isBinary(b) && text(a) === text(b));
}

/**
 * Takes the change from `before` to `after` out of `now`, whose other lines keep their bytes. Undefined on a conflict:
 * as in Git, a later edit of the same lines or of one next to them.
 *
 * `git merge-file` would see a change in every line whose ending is not the one that a checkout gives it.
 */
export function takeBack(before: Buffer, after: Buffer, now: Buffer): Buffer | undefined {
  if (now.equals(after) || now.equals(before)) return before;
  if ([before, after, now].some(isBinary)) return undefined;
  const [wanted, base, lines] = [byteLines(before), byteLines(after), byteLines(now)];
  const later = hunksBetween(base.map(withLf), lines.map(withLf));
  const pieces: string[][] = [];
  let [copied, next, shift] = [0, 0, 0];
  for (const hunk of hunksBetween(base, wanted)) {
    let edit: Hunk | undefined;
    for (; (edit = later[next]) && edit.end < hunk.start; next++) shift = edit.newEnd - edit.end;
    const restored = wanted.slice(hunk.newStart, hunk.newEnd);
    if (edit && edit.start <= hunk.end) {
      const written = lines.slice(edit.newStart, edit.newEnd);
      const sameLines = written.map(withLf).join('') === restored.map(withLf).join('');
      if (edit.start === hunk.start && edit.end === hunk.end && sameLines) continue;
      return undefined;
    }
    // Where the file's endings are not those of a checkout, the lines that come back follow the file.
    const inFileStyle = (line: string, step: number) => {
      const place = Math.min(hunk.start + step, Math.max(hunk.start, hunk.end - 1));
      const sample = endingOf(base[place]) ? place : place - 1;
      const ending = endingOf(lines[sample + shift]);
      return ending && ending !== endingOf(base[sample]) ? line.replace(/\r?\n$/, ending) : line;
    };
    pieces.push(lines.slice(copied, hunk.start + shift), restored.map(inFileStyle));
    copied = hunk.end + shift;
  }
  return Buffer.from([...pieces, lines.slice(copied)].flat().join(''), 'latin1');
}
