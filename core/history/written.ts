import { isPrompt, type SessionEvent } from '../agents/session';
import { writingsOf, type Writing } from '../agents/writings';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { streamEvents } from '../points/events';
import { redact } from '../redaction/redact';
import { alignLines } from './align';
import { DISTINCTIVE, textLines, weight, type LineInText } from './locate';

// Who wrote a line, of the turns that have only their edit calls to show for it.

export interface Candidate {
  id: string;
  time: number;
  /** As in its manifest. */
  written: string[];
}

/** `prompt` is the place of the one before the call, if that is in the same Point. */
export interface Writer<Point> {
  point: Point;
  prompt?: { index: number; text: string } | undefined;
}

/** `points` are newest first. */
export async function findWriter<Point extends Candidate>(
  repo: Repo,
  points: Point[],
  path: string,
  place: LineInText,
): Promise<Writer<Point> | undefined> {
  if (!points.some(({ written }) => written.length > 0)) return undefined;
  const committed = await firstCommitted(repo, path, place);
  const names = [path, committed.path];
  const wanted = points.filter(({ written }) => written.some((each) => names.includes(each)));
  let found: Writer<Point> | undefined;
  let at = 0;
  for await (const { events } of streamEvents(
    repo,
    wanted.map(({ id }) => id),
  )) {
    const point = wanted[at++];
    if (!point) break;
    for (const writing of writingsOf(events).reverse()) {
      if (!names.includes(listedAs(writing.path, point.written) ?? '')) continue;
      // Whoever writes over a whole file also writes what stood there, so an earlier writer comes first.
      const isOver = writing.before === undefined;
      const calledAt = Date.parse(events[writing.index]?.at ?? '') || point.time;
      if ((isOver && committed.at + 1000 <= calledAt) || !added(writing, place)) continue;
      found = { point, prompt: promptBefore(events, writing.index) };
      if (!isOver) return found;
    }
  }
  return found;
}

function promptBefore(events: SessionEvent[], call: number): Writer<never>['prompt'] {
  const index = events.slice(0, call).findLastIndex(isPrompt);
  return index < 0 ? undefined : { index, text: events[index]?.text ?? '' };
}

/** The call may have been made in another folder, or on another machine. */
function listedAs(given: string, written: string[]): string | undefined {
  const path = `/${given.replaceAll('\\', '/').replace(/^(?:\.\.?\/)+/, '')}`;
  const [longest] = written.filter((each) => path.endsWith(`/${each}`)).sort((a, b) => b.length - a.length);
  return longest ?? written.find((each) => each.endsWith(path));
}

/** When Git first saw the line, and in which file. */
async function firstCommitted(
  repo: Repo,
  path: string,
  { lines, at }: LineInText,
): Promise<{ at: number; path: string }> {
  const args = ['blame', '--porcelain', '-w', '--no-textconv', `-L${at + 1},${at + 1}`, '--contents=-', '--', path];
  const input = `${lines.join('\n')}\n`;
  const blame = await git(repo, args, { input, allow: [128], config: { 'core.quotePath': 'false' } });
  const field = (name: string) => new RegExp(`^${name} (.*)`, 'm').exec(blame)?.[1];
  const isCommitted = /^0*[1-9a-f]/.test(blame);
  return { at: isCommitted ? 1000 * Number(field('committer-time')) : Infinity, path: field('filename') ?? path };
}

/** Whether a call added the line, and did not just have it beside what it changed. */
function added({ before, after, isFragment }: Writing, { lines, at }: LineInText): boolean {
  const written = textLines(after).map((line) => line.trim());
  const seen = new Map<number, string[]>();
  const fits = (from: number, to: number) => {
    const [text, line] = [written[from], lines[to]?.trim()];
    if (text === undefined || line === undefined) return false;
    if (!seen.has(to)) seen.set(to, [line, redact(line).text]);
    const [opens, closes] = [from === 0, from === written.length - 1 && !after.endsWith('\n')].map(
      (is) => is && isFragment && text !== '',
    );
    const holds = opens && closes ? 'includes' : opens ? 'endsWith' : closes ? 'startsWith' : undefined;
    return seen.get(to)?.some((each) => (holds ? each[holds](text) : each === text)) === true;
  };
  /** How much of the text stands around a line, counted in letters and digits. Where all of it does, one more. */
  const support = (from: number, to: number) => {
    if (!fits(from, to)) return 0;
    let [first, last] = [from, from];
    while (fits(first - 1, to + first - 1 - from)) first--;
    while (fits(last + 1, to + last + 1 - from)) last++;
    const run = weight(written.slice(first, last + 1).join(''));
    const isWhole = last - first + 1 === written.length && (!isFragment || lines[to]?.trim() === written[from]);
    return run >= DISTINCTIVE || (isWhole && run > 0) ? run + Number(isWhole) : 0;
  };
  const [best] = written.map((_, from) => ({ from, run: support(from, at) })).sort((a, b) => b.run - a.run);
  if (!best?.run) return false;
  // Of lines that fit equally well, nobody can tell which the call wrote.
  if (lines.some((_, to) => to !== at && support(best.from, to) >= best.run)) return false;
  const old = textLines(before ?? '').map((line) => line.trim());
  return !alignLines(old, written).includes(best.from);
}
