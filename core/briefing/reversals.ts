import { isGone, type Exchange } from './exchanges';
import type { Piece } from './fit';
import { isQuestion } from './passages';

/** An exchange's pieces: the person's, the agent's, and those of the person's that bind. */
type Quoted = Pick<Exchange, 'thread' | 'stage' | 'refused'> & Record<'request' | 'outcome' | 'binding', Piece[]>;

/** A term that is worth this much names a thing. */
const NAMING = 0.45;
/** A rule that names no more things than this is about each of them. */
const FEW = 4;

/** A word that the person used in no more turns than this ties them together, though it be as short as "tabs". */
const RARE = { turns: 3, worth: 0.2 };

const namedIn = ({ terms }: Piece, least = NAMING) =>
  [...terms].flatMap(([term, worth]) => (worth >= least ? term : []));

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
  const uses = new Map<string, number>();
  for (const { request } of all)
    for (const term of new Set(request.flatMap((piece) => namedIn(piece, RARE.worth))))
      uses.set(term, (uses.get(term) ?? 0) + 1);
  const rareIn = (piece: Piece) => namedIn(piece, RARE.worth).filter((term) => (uses.get(term) ?? 0) <= RARE.turns);

  for (const [at, { thread, stage, refused, request, outcome, binding }] of [...all.entries()].reverse()) {
    const refusal = refused ? all[at + 1]?.request[0] : undefined;
    for (const piece of [...request, ...outcome]) {
      const named = namedIn(piece);
      const later = <T>(latest: Map<string, T>) => named.flatMap((term) => latest.get(term) ?? []);
      const [onRare] = request.includes(piece) ? rareIn(piece).flatMap((term) => rules.get(term) ?? []) : [];
      const rule = later(rules).find((each) => overlaps(named, each) || namedIn(each).length <= FEW) ?? onRare;
      const again = request.includes(piece) ? later(requests).find((each) => overlaps(named, each.piece)) : undefined;
      piece.needs.push(...[refusal ?? [], rule ?? [], again?.piece ?? []].flat());
      if (again && binding.includes(piece)) again.binding.push(again.piece);
    }
    if (isGone(stage) || thread.teammate !== undefined) continue;
    for (const piece of request.filter((each) => !isQuestion(each))) {
      for (const term of binding.includes(piece) ? [...namedIn(piece), ...rareIn(piece)] : [])
        if (!rules.has(term)) rules.set(term, piece);
      for (const term of namedIn(piece)) if (!requests.has(term)) requests.set(term, { piece, binding });
    }
  }
}
