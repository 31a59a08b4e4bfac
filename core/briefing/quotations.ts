import { printable } from '../platform/text';
import type { Piece } from './fit';
import { quote, span } from './markdown';
import { isLeadIn, type Passage } from './passages';
import { termsOf } from './terms';
import type { Weighed } from './weights';

// Passages as the pieces of a document. Each follows a label on its line or stands in a fence, so none is structure.

/** Cairn's own words, shown when a piece needs them. They bring their own line break. */
export const label = (text: string, ...needs: Piece[]): Piece => ({
  text,
  glue: () => '',
  needs,
  weight: 0,
  terms: new Map(),
});

/** A fact in Cairn's own words, shown for its own sake. */
export const fact = (text: string, under: Piece, weight: number, about = text): Piece => ({
  ...label(text, under),
  weight,
  terms: termsOf(about).set(text, 1),
});

/** Facts after a label, with commas between them. */
export const series = (start: Piece, facts: Piece[]): Piece[] => [
  start,
  ...facts.map((each) => Object.assign(each, { glue: (before?: Piece) => (before === start ? ' ' : ', ') })),
];

const CODE_SPAN = /(?<![`\\])(`{1,9})(?!`).{1,500}?(?<!`)\1(?!`)/g;

/** Whether Markdown would take a part of it for a tag or a link, or let a backtick reach into the next passage. */
const needsSpan = (text: string) => /<[a-z!/?]|\]\(|`/i.test(text.replace(CODE_SPAN, ''));

function written({ kind, text }: Passage): string {
  if (text.includes('\n')) return quote(text);
  const line = printable(text.trim());
  return kind === 'code' || kind === 'log' || needsSpan(line) ? span(line) : line;
}

const isBlock = (piece: Piece | undefined) => piece?.text.startsWith('```') === true && piece.text.includes('\n');

/** Equal for two passages that say the same. */
export const keyOf = (text: string): string => text.toLowerCase().replace(/^\d+[.)] |[\s`*_]+|[.!。]+$/g, '');

/** Takes the weight from what has been `said`, and adds the rest to that. */
export const unsaid = (weighed: Weighed[], said: Set<string>): Weighed[] =>
  weighed.map(({ passage, weight }) => {
    const key = keyOf(passage.text);
    if (weight === 0 || said.has(key)) return { passage, weight: 0 };
    // "Yes" can answer many a question.
    if (key.length > 8) said.add(key);
    return { passage, weight };
  });

/** Pieces for the passages that have weight, and for those that bring them in. They follow `start`. */
export function quotation(start: Piece, weighed: Weighed[], source?: object): Map<Passage, Piece> {
  const wanted = new Set(weighed.flatMap(({ passage, weight }) => (weight > 0 ? passage : [])));
  for (const { lead } of wanted) if (lead) wanted.add(lead);
  const pieces = new Map<Passage, Piece>();
  const places = new Map<Piece | undefined, number>();
  for (const [at, { passage, weight }] of weighed.entries()) {
    if (!wanted.has(passage)) continue;
    const [lead, text] = [passage.lead && pieces.get(passage.lead), written(passage)];
    const glue = (before?: Piece) => {
      const place = places.get(before) ?? -1;
      const earlier = weighed[place]?.passage;
      if (text.includes('\n')) return '\n';
      if (isBlock(before)) return '\n  … ';
      if (!earlier || (before === lead && isLeadIn(earlier) && place === at - 1)) return ' ';
      if (place !== at - 1 || passage.kind === 'log' || passage.line < earlier.line) return ' … ';
      return earlier.line === passage.line || /[.!?:;。！？：]\W?$/.test(earlier.text) ? ' ' : '; ';
    };
    const piece = { text, glue, needs: lead ? [start, lead] : [start], weight, terms: new Map(passage.terms), source };
    pieces.set(passage, piece);
    places.set(piece, at);
  }
  return pieces;
}
