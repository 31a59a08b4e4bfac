import { isGone, type Exchange } from './exchanges';
import type { Piece } from './fit';
import { isQuestion } from './passages';

/** An exchange's pieces: the person's, the agent's, and those of the person's that bind. */
type Quoted = Pick<Exchange, 'thread' | 'stage' | 'refused'> & Record<'request' | 'outcome' | 'binding', Piece[]>;

/** A term that is worth this much names a thing. */
const NAMING = 0.45;
/** A rule that names no more things than this is about each of them. */
const FEW = 4;

const namedIn = ({ terms }: Piece) => [...terms].flatMap(([term, worth]) => (worth >= NAMING ? term : []));

function overlaps(named: string[], other: Piece): boolean {
  const shared = named.filter((term) => other.terms.has(term)).length;
  return shared >= Math.max(2, Math.min(named.length, other.terms.size) / 2);
}

/**
 * Has each piece need the later words that may reverse it: those that turn it down at once, a rule that names the same
 * thing, or, in any language, a request that is mostly in the same terms. What takes up a rule again binds too.
 */
export function tieReversals(all: Quoted[]): void {
  /** The latest to name each term. */
  const rules = new Map<string, Piece>();
  const requests = new Map<string, { piece: Piece; binding: Piece[] }>();

  for (const [at, { thread, stage, refused, request, outcome, binding }] of [...all.entries()].reverse()) {
    const refusal = refused ? all[at + 1]?.request[0] : undefined;
    for (const piece of [...request, ...outcome]) {
      const named = namedIn(piece);
      const later = <T>(latest: Map<string, T>) => named.flatMap((term) => latest.get(term) ?? []);
      const rule = later(rules).find((each) => overlaps(named, each) || namedIn(each).length <= FEW);
      const again = request.includes(piece) ? later(requests).find((each) => overlaps(named, each.piece)) : undefined;
      piece.needs.push(...[refusal ?? [], rule ?? [], again?.piece ?? []].flat());
      if (again && binding.includes(piece)) again.binding.push(again.piece);
    }
    if (isGone(stage) || thread.teammate !== undefined) continue;
    for (const piece of request.filter((each) => !isQuestion(each))) {
      for (const term of namedIn(piece)) {
        if (binding.includes(piece) && !rules.has(term)) rules.set(term, piece);
        if (!requests.has(term)) requests.set(term, { piece, binding });
      }
    }
  }
}
