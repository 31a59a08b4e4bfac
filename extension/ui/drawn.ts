import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { updateInPlace } from './held-rows';

/** The editor acts on a change at once, unless the last one was less than 200 ms ago. */
const BETWEEN_REDRAWS_MS = 220;
const TOP = '';

interface Element {
  item: Omit<vscode.TreeItem, 'id'> & { id: string };
}

const keyOf = (parent?: Element) => parent?.item.id ?? TOP;
/** Settles after the promises that are ready to, and before the next message from the editor's window. */
const afterPromises = () => new Promise<void>((resolve) => process.nextTick(resolve));

/**
 * A view, and the lists of rows that the editor holds for it. The editor loses rows when a redraw overtakes a request
 * for a list, a `reveal` or a command, so those are kept apart here.
 */
export class DrawnTree<Row extends Element> implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  /** By the id of their parent. */
  private lists = new Map<string, Promise<Row[]>>();
  /** The ids of the rows whose children are on show. */
  private readonly expanded = new Set<string>();
  private readonly parents = new WeakMap<Row, Row>();
  private readonly probes = new WeakMap<Row, Promise<Row | undefined>>();
  private queue: Promise<unknown> = Promise.resolve();
  private nextUpdate: Promise<void> | undefined;
  private invalid = false;
  private readonly subscriptions: { dispose(): unknown }[];

  /** `load` reports its own errors. */
  constructor(
    { id, canSelectMany }: { id: string; canSelectMany?: boolean },
    private readonly load: (parent?: Row) => Promise<Row[]>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this, canSelectMany });
    this.subscriptions = [
      this.view,
      this.changed,
      this.view.onDidExpandElement(({ element }) => this.expanded.add(element.item.id)),
      this.view.onDidCollapseElement(({ element }) => this.expanded.delete(element.item.id)),
    ];
  }

  /** Whether the editor has asked for any rows yet. */
  get started(): boolean {
    return this.lists.size > 0;
  }

  /** Settles when the updates and selections asked for so far are done. */
  get idle(): Promise<unknown> {
    return this.queue;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    if (this.probes.has(row)) throw new vscode.CancellationError();
    return Object.assign(new vscode.TreeItem(''), row.item);
  }

  getChildren(parent?: Row): Promise<Row[]> {
    if (parent) this.expanded.add(parent.item.id);
    const rows = this.lists.get(keyOf(parent)) ?? this.loadChildren(parent);
    this.lists.set(keyOf(parent), rows);
    return rows;
  }

  getParent(row: Row): vscode.ProviderResult<Row> {
    return this.probes.get(row) ?? this.parents.get(row);
  }

  /** The rows below `parent` that can be reached without expanding one, from top to bottom. */
  async onShow(parent?: Row): Promise<Row[]> {
    const rows = (await this.lists.get(keyOf(parent))) ?? [];
    const branch = async (row: Row) => [row, ...(this.expanded.has(row.item.id) ? await this.onShow(row) : [])];
    return (await Promise.all(rows.map(branch))).flat();
  }

  /** Selects the row that `find` gives, with no redraw in between. Says whether there was one. */
  select(find: () => Promise<Row | undefined>, signal?: AbortSignal): Promise<boolean> {
    return this.inTurn(async () => {
      const row = await find();
      // The editor may be about to get the same list, and would drop it for the one that `reveal` asks for.
      await setImmediate();
      if (row && !signal?.aborted) await this.view.reveal(row);
      return row !== undefined;
    });
  }

  /** Has the next update redraw, whatever it finds. */
  invalidate(): void {
    this.invalid = true;
  }

  /** Loads the lists on show again, and draws them if they differ. Calls share an update that has not yet begun. */
  update(): Promise<void> {
    return (this.nextUpdate ??= this.inTurn(() => {
      this.nextUpdate = undefined;
      return this.catchUp();
    }));
  }

  dispose(): void {
    this.lists.clear();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = Promise.allSettled([result]);
    return result;
  }

  private async catchUp(): Promise<void> {
    if (!this.started) return;
    const { invalid } = this;
    this.invalid = false;
    const fresh = new Map<string, Row[]>();
    const load = async (parent?: Row): Promise<unknown> => {
      const rows = fresh.get(keyOf(parent)) ?? (await this.loadChildren(parent));
      fresh.set(keyOf(parent), rows);
      return Promise.all(rows.filter(({ item }) => this.expanded.has(item.id)).map(load));
    };
    let held: (readonly [string, Row[]])[];
    // The editor can ask for more lists meanwhile.
    do {
      held = await Promise.all([...this.lists].map(async ([key, rows]) => [key, await rows] as const));
      await load();
      await setImmediate();
    } while (held.length < this.lists.size);

    if (invalid || !updateInPlace(new Map(held), fresh)) await this.redraw(fresh);
  }

  private async loadChildren(parent?: Row): Promise<Row[]> {
    const rows = await this.load(parent);
    if (parent) for (const row of rows) this.parents.set(row, parent);
    return rows;
  }

  /**
   * On a change the editor forgets every row, while its window goes on showing them and takes its time to ask again.
   * A command picked then would get no row. So each list is handed back at once, before any command can arrive.
   */
  private async redraw(fresh: Map<string, Row[]>): Promise<void> {
    this.lists = new Map([...fresh].map(([key, rows]) => [key, Promise.resolve(rows)]));
    let turn = Promise.resolve();
    const handing = [...fresh.values()].map(([first]) => {
      turn = turn.then(afterPromises);
      return this.probe(turn.then(() => first));
    });
    this.changed.fire(undefined);
    await Promise.all([...handing, this.probe(Promise.resolve(undefined)), sleep(BETWEEN_REDRAWS_MS)]);
  }

  /**
   * Reveals a row that does not exist, which moves nothing. The editor first waits for any redraw that has begun, and
   * then fetches the list that holds `parent`. It offers no other way to ask for either.
   */
  private async probe(parent: Promise<Row | undefined>): Promise<void> {
    const probe = {} as Row;
    this.probes.set(probe, parent);
    await Promise.allSettled([this.view.reveal(probe)]);
  }
}
