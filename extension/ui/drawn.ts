import { isDeepStrictEqual } from 'node:util';
import type { Row } from './tree';

const itemsOf = (rows?: Row[]) => rows?.map(({ item }) => item);

/** The lists that the editor has been given since a view was last redrawn. */
export class DrawnLists {
  /** By the id of their parent, which the top rows lack. */
  private readonly lists = new Map<string | undefined, Row[]>();

  add(parent: string | undefined, rows: Row[]): void {
    this.lists.set(parent, rows);
  }

  /**
   * Whether fresh lists have the same items as all of these, so that a redraw would change nothing. If so, the rows
   * that the editor holds take on the rest of the fresh ones: what commands get, and children not yet asked for.
   */
  catchUp(top: Row[], below: Map<string, Row[]>): boolean {
    if (!this.lists.has(undefined)) return false;
    const pairs = [...this.lists].map(([parent, rows]) => ({ rows, fresh: parent ? below.get(parent) : top }));
    if (!pairs.every(({ rows, fresh }) => isDeepStrictEqual(itemsOf(rows), itemsOf(fresh)))) return false;
    for (const { rows, fresh } of pairs) rows.forEach((row, index) => Object.assign(row, fresh?.[index]));
    return true;
  }
}
