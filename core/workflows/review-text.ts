import { agentName } from '../agents/profiles';
import { cite, code, quote, utcTime } from '../briefing/markdown';
import { describeWhose } from '../briefing/standing-notes';
import { requestOf } from '../history/blame';
import { firstFew, plural, shortId } from '../platform/text';
import { describeUsage } from '../points/usage';
import { redact } from '../redaction/redact';
import type { LineRange, Review, ReviewedTurn } from './review';

// A review as Markdown for a pull request. All that comes from a Point or the repository stands in code, where a
// server makes no link, mention or tag of it.

const QUOTED = { prompt: 1500, outcome: 700, note: 700 };
const LISTED = 30;

const safe = (text: string) => redact(text).text;
const name = (text: string) => code(safe(text));

export function renderReview(review: Review, level = 2): string {
  const { added, byAgents, files, turns, dropped, notes, checks, usage } = review;
  const heading = (text: string, depth = 1) => `${'#'.repeat(level + depth)} ${text}`;
  const section = (title: string, blocks: string[]) => (blocks.length > 0 ? [heading(title), ...blocks] : []);
  const list = (items: string[]) =>
    items.length > 0
      ? [
          firstFew(items, LISTED)
            .map((item) => `- ${item}`)
            .join('\n'),
        ]
      : [];

  const span = `${review.from === null ? 'The start' : code(shortId(review.from))} to ${review.to === null ? 'the working tree' : code(shortId(review.to))}`;
  const share =
    turns.length > 0
      ? `Agents wrote ${byAgents} of them, for ${plural(turns.length, 'request')}.`
      : 'No agent is known to have written any.';
  const summary =
    files.length === 0
      ? `${span}: nothing changed.`
      : `${span}: ${plural(added, 'line')} added in ${plural(files.length, 'file')}. ${added > 0 ? share : ''}`;
  const ends = dropped.map(
    ({ point, title, files: paths }) =>
      `Nothing is left of turn ${code(shortId(point))}, ${name(title)}, in ${firstFew(paths.map(name), 3).join(', ')}.`,
  );
  const results = checks.map(({ command, folder, exitCode, stale }) => {
    const result = `${name(command)}${folder === '' ? '' : ` in ${name(folder)}`} ${exitCode === 0 ? 'passed' : `failed with exit code ${exitCode}`}`;
    return stale ? `${result}, but not on the final files.` : `${result}.`;
  });
  const others = files
    .filter((file) => file.others.length > 0)
    .map(({ path, others: ranges }) => `${name(path)}: ${describeRanges(ranges)}`);
  const blocks = [
    heading('What was asked, and what came of it', 0),
    summary.trim(),
    ...turns.flatMap((turn, at) => [
      heading(`Request ${at + 1}: ${plural(turn.lines, 'line')}`),
      ...describeTurn(turn, list),
    ]),
    ...section('Decisions and dead ends', [
      ...notes.flatMap((note) => [`${describeWhose(note, '', name)}:`, quote(safe(note.text), QUOTED.note)]),
      ...list(ends),
    ]),
    ...(files.length > 0
      ? section('Checks', results.length > 0 ? list(results) : ['None was seen on the final files.'])
      : []),
    ...section('Written by no agent', list(others)),
    ...section('Tokens', list(usage.map((each) => name(describeUsage([each]))))),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function describeTurn(turn: ReviewedTurn, list: (items: string[]) => string[]): string[] {
  const { agent, model, createdAt, address, point, prompt, outcome, concurrent, files } = turn;
  const who = [
    agent === null ? 'An agent' : name(agentName(agent)),
    ...(model === null ? [] : [`with ${name(model)}`]),
  ];
  return [
    `${who.join(' ')}, ${utcTime(createdAt)}, at ${cite(address ?? point)}.${concurrent ? ' Another Session may have written some of it.' : ''}`,
    prompt === null ? 'Its prompt was not recorded.' : quote(safe(requestOf(turn)), QUOTED.prompt),
    ...(outcome === null ? [] : ['The agent answered:', quote(safe(outcome), QUOTED.outcome)]),
    ...list(files.map(({ path, ranges }) => `${name(path)}: ${describeRanges(ranges)}`)),
  ];
}

export function describeRanges(ranges: LineRange[]): string {
  const isOne = ranges.length === 1 && ranges[0]?.[0] === ranges[0]?.[1];
  return `${isOne ? 'line' : 'lines'} ${firstFew(
    ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)),
    12,
  ).join(', ')}`;
}
