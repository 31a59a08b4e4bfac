import { isDeepStrictEqual } from 'node:util';

/** Lists of rows, by the id of their parent. */
type Lists<Row> = ReadonlyMap<string, Row[]>;

const itemsOf = (rows?: { item: unknown }[]) => rows?.map(({ item }) => item);

/**
 * Brings the rows that the editor holds up to date in place, and says whether that was enough. It is not when an item
 * differs, which takes a redraw. What commands get, and the children not yet asked for, can differ though no item does.
 */
export function updateInPlace<Row extends { item: unknown }>(held: Lists<Row>, fresh: Lists<Row>): boolean {
  if ([...held].some(([key, rows]) => !isDeepStrictEqual(itemsOf(rows), itemsOf(fresh.get(key))))) return false;
  for (const [key, rows] of held) rows.forEach((row, index) => Object.assign(row, fresh.get(key)?.[index]));
  return true;
}
