/** A part of a document that is either all in or all out. */
export interface Piece {
  text: string;
  /** What goes between it and the piece that is shown before it. */
  glue: (before: Piece | undefined) => string;
  /** What must be shown for it to make sense, such as its heading, or the question that it answers. */
  needs: Piece[];
  /** Zero for a piece that is shown only when another needs it. */
  weight: number;
  /** What it is about, each term with its worth. A term is worth less each time that it is shown. */
  terms: Map<string, number>;
  /** The more pieces of one source are shown, the less another is worth. */
  source?: object | undefined;
}

/** The weight of a piece that is worth having ready, but is shown only when another needs it. */
export const ONLY_IF_NEEDED = 1e-9;

/** Pieces that go in before all others, in their order, while they take no more than a share of the room. */
export interface Claim {
  pieces: Piece[];
  share: number;
}

export interface Room {
  size: number;
  sizeOf: (text: string) => number;
}

export type Budget = { tokens: number } | { bytes: number };

/**
 * In quarters of a token. Tokenizers take about four characters of English or code to a token, two of Cyrillic, Greek or
 * Arabic, and less than one of Chinese, Japanese or Korean.
 */
function quarters(text: string): number {
  let size = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    const isPunctuation = unit >= 0x2000 && unit < 0x2070;
    size += unit < 0x80 ? 1 : unit < 0x800 ? 2 : isPunctuation ? 4 : 5;
  }
  return size;
}

export const roomOf = (budget: Budget): Room =>
  'bytes' in budget
    ? { size: budget.bytes, sizeOf: (text) => Buffer.byteLength(text) }
    : { size: 4 * budget.tokens, sizeOf: quarters };

const SAID_BEFORE = 0.35;
/** Each pass takes what is worth this much of the least that the pass before took. */
const STEP = 0.88;
const PASSES = 70;
/** Keeps a passage of a word or two from winning for its shortness alone. */
const LEAST_COST = 20;
/** No glue is longer, but for a label's. */
const GLUE = '\n  … ';

export const joinPieces = (pieces: Piece[]): string =>
  pieces.map((piece, at) => piece.glue(pieces[at - 1]) + piece.text).join('');

/** The pieces that say the most in the room, in their own order. */
export function fit(pieces: Piece[], claims: Claim[], { size, sizeOf }: Room): Piece[] {
  const chosen = new Set<Piece>();
  const shown = new Map<unknown, number>();
  const costs = new Map(
    pieces.map((piece) => [piece, sizeOf(piece.text) + Math.max(sizeOf(piece.glue(undefined)), sizeOf(GLUE))]),
  );
  const inOrder = () => pieces.filter((piece) => chosen.has(piece));
  const measure = () => sizeOf(joinPieces(inOrder()));
  let used = 0;

  function missing(piece: Piece, group = new Set<Piece>()): Set<Piece> {
    if (chosen.has(piece) || group.has(piece)) return group;
    group.add(piece);
    for (const needed of piece.needs) missing(needed, group);
    return group;
  }
  const costOf = (group: Set<Piece>) => [...group].reduce((sum, piece) => sum + (costs.get(piece) ?? 0), 0);
  function worthOf({ terms, weight, source }: Piece): number {
    if (weight === 0) return 0;
    let worth = 0;
    for (const [term, each] of terms) worth += each * SAID_BEFORE ** (shown.get(term) ?? 0);
    // Two short statements tell more than one of twice the length.
    return (weight * (worth + 1) ** 0.78) / (1 + 0.06 * ((source && shown.get(source)) ?? 0));
  }
  function take(group: Set<Piece>, limit: number): void {
    const cost = costOf(group);
    if (used + cost > limit) return;
    used += cost;
    for (const piece of group) {
      chosen.add(piece);
      for (const key of [...piece.terms.keys(), piece.source]) shown.set(key, (shown.get(key) ?? 0) + 1);
    }
  }

  for (const { pieces: first, share } of claims) {
    const limit = Math.min(size, used + share * size);
    for (const piece of first) take(missing(piece), limit);
    used = measure();
  }
  // A piece's worth only falls, so the last that was worked out rules it out of most passes.
  let open = pieces
    .filter(({ weight }) => weight > 1000 * ONLY_IF_NEEDED)
    .map((piece) => ({ piece, cost: costs.get(piece) ?? 0, worth: worthOf(piece) }))
    // Of two that say the same, the later is the one to keep.
    .reverse();
  const best = open.reduce((most, { worth, cost }) => Math.max(most, worth / (cost + LEAST_COST)), 0);
  for (let pass = 1; pass <= PASSES && open.length > 0; pass++) {
    const least = pass === PASSES ? 0 : best * STEP ** pass;
    const before = chosen.size;
    for (const each of open) {
      const { piece, cost } = each;
      const mayDo = () => each.worth >= least * (cost + LEAST_COST);
      if (!mayDo() || chosen.has(piece)) continue;
      each.worth = worthOf(piece);
      if (!mayDo()) continue;
      const group = missing(piece);
      const worth = [...group].reduce((sum, member) => sum + worthOf(member), 0);
      if (worth >= least * (costOf(group) + LEAST_COST)) take(group, size);
    }
    if (chosen.size === before) continue;
    used = measure();
    open = open.filter(({ piece, cost }) => !chosen.has(piece) && used + cost <= size);
  }
  return inOrder();
}
