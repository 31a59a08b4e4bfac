import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Advice } from '../../core/platform/actions';
import type { Cairn, Disposable } from '../cairn';
import type { Repository } from '../repositories/repositories';
import type { Topic } from '../repositories/watcher';
import { asCommand, buttonsFor, buttonsOf, explain, SHOW_LOG } from './advice';
import { Batch } from './batch';
import { DrawnLists } from './drawn';
import { logError } from './notifications';

const PAGE_SIZE = 50;
/** Having got a list, the editor asks for those of its expanded rows within this time. */
const FOLLOW_UP_MS = 400;
const REVEAL_ATTEMPTS = 4;

/** A row of a view, and the argument of the commands in its menus. */
export interface Row {
  repository: Repository;
  /** Its `id` is unique in the view, so that selection, expansion and paging outlive a refresh. */
  item: Omit<vscode.TreeItem, 'id'> & { id: string };
  children?: ListRows;
}

/** Lists at least `limit` rows if there are that many. The view cuts the list to a page and offers the rest. */
export type ListRows = (limit: number) => Promise<Row[]>;

export interface ViewDefinition {
  id: string;
  /** The change that makes the rows out of date. Without one, the view's owner calls `refresh`. */
  follows?: Topic;
  canSelectMany?: boolean;
  rows(cairn: Cairn, repository: Repository, limit: number): Promise<Row[]>;
}

/** A view with the same kind of rows for each repository, grouped by repository when there are several. */
export class RepositoryTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private readonly parents = new WeakMap<Row, Row>();
  private readonly limits = new Map<string, number>();
  /** The ids of the rows whose children are on show. */
  private readonly expanded = new Set<string>();
  /** Lists that were loaded for the refresh under way, by the id of their parent. */
  private prepared = new Map<string, Row[]>();
  private drawn = new DrawnLists();
  private readonly reload = new Batch(0, () => this.loadThenRefresh());
  private readonly subscriptions: Disposable[];
  private stale = false;
  /** A view that is shown at start-up waits for the first list of repositories, so that list is no news to it. */
  private listed = false;
  /** How many lists the editor is waiting for, and when it last got one. Undefined until it first asks. */
  private asking: { open: number; lastAt: number } | undefined;

  constructor(
    private readonly cairn: Cairn,
    private readonly definition: ViewDefinition,
  ) {
    const { id, canSelectMany } = definition;
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this, canSelectMany });
    this.subscriptions = [
      this.view,
      this.changed,
      this.reload,
      this.view.onDidCollapseElement(({ element }) => this.expanded.delete(element.item.id)),
      this.view.onDidChangeVisibility(() => {
        if (this.stale) this.refresh();
      }),
      cairn.repositories.onDidChangeList(() => {
        if (!this.listed) return;
        // Always redrawn: the welcome content can change though the rows do not, and Refresh Views ends here.
        this.drawn = new DrawnLists();
        this.refresh();
      }),
      cairn.repositories.onDidChange(({ topics }) => {
        if (definition.follows && topics.has(definition.follows)) this.refresh();
      }),
      vscode.commands.registerCommand(`_${definition.id}.showMore`, (list: string) => {
        this.limits.set(list, this.limitOf(list) + PAGE_SIZE);
        this.refresh();
      }),
    ];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(''), row.item);
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const asking = (this.asking ??= { open: 0, lastAt: 0 });
    const { drawn } = this;
    asking.open++;
    try {
      const rows = await this.childrenOf(parent);
      drawn.add(parent?.item.id, rows);
      return rows;
    } finally {
      asking.open--;
      asking.lastAt = Date.now();
    }
  }

  private async childrenOf(parent?: Row): Promise<Row[]> {
    if (parent) {
      this.expanded.add(parent.item.id);
      const rows = await this.rowsOf(parent);
      for (const row of rows) this.parents.set(row, parent);
      return rows;
    }
    const groups = await this.groups();
    this.listed = true;
    const rows = groups[0] && groups.length === 1 ? await this.rowsOf(groups[0]) : groups;
    // The editor also shows welcome content while the first rows load, so "nothing yet" waits for this key.
    const empty = groups.length > 0 && rows.length === 0;
    void vscode.commands.executeCommand('setContext', `${this.definition.id}.empty`, empty);
    return rows;
  }

  getParent(row: Row): Row | undefined {
    return this.parents.get(row);
  }

  /** Selects the row at `position` in the list under one of a repository's top rows, turning pages as needed. */
  async reveal(repository: Repository, list: string, position: number): Promise<void> {
    if (position >= this.limitOf(list)) {
      this.limits.set(list, (Math.floor(position / PAGE_SIZE) + 1) * PAGE_SIZE);
      this.redraw();
    }
    // The editor fails on a row that is newer than the list it holds, and when a refresh overtakes its search.
    for (let attempt = 1; ; attempt++) {
      try {
        await this.select(repository, list, position);
        return;
      } catch (error) {
        if (attempt === REVEAL_ATTEMPTS) throw error;
      }
      await this.settled();
      this.redraw();
    }
  }

  private async select(repository: Repository, list: string, position: number): Promise<void> {
    // The row may be newer than they are.
    this.prepared.clear();
    const roots = await this.childrenOf();
    const group = roots.find(({ item }) => item.id === repository.root);
    const parent = (group ? await this.childrenOf(group) : roots).find(({ item }) => item.id === list);
    const row = parent && (await this.childrenOf(parent))[position];
    if (row) await this.view.reveal(row);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  refresh(): void {
    if (!this.asking) return;
    this.stale = !this.view.visible;
    this.prepared.clear();
    if (!this.stale) this.reload.request();
  }

  /**
   * From a redraw until it has the new rows, the editor cannot tell a command which row was clicked. So they are
   * loaded first, and drawn only if they differ.
   */
  private async loadThenRefresh(): Promise<void> {
    this.prepared.clear();
    const lists = new Map<string, Row[]>();
    const load = async (parent: Row): Promise<Row[]> => {
      const rows = await this.rowsOf(parent);
      lists.set(parent.item.id, rows);
      await Promise.all(rows.filter(({ item }) => this.expanded.has(item.id)).map(load));
      return rows;
    };
    const groups = await this.groups();
    const [first] = await Promise.all(groups.map(load));
    // A refresh that overtakes the editor's request for a list can leave that row expanded and empty.
    await this.settled();
    if (this.drawn.catchUp(first && groups.length === 1 ? first : groups, lists)) return;
    this.prepared = lists;
    this.redraw();
  }

  private redraw(): void {
    this.drawn = new DrawnLists();
    this.changed.fire(undefined);
  }

  /** Waits until the editor has stopped asking for lists. */
  private async settled(): Promise<void> {
    while (this.asking && (this.asking.open > 0 || Date.now() - this.asking.lastAt < FOLLOW_UP_MS)) await sleep(50);
  }

  private async rowsOf({ repository, item, children }: Row): Promise<Row[]> {
    const prepared = this.prepared.get(item.id);
    this.prepared.delete(item.id);
    return prepared ?? (children ? this.page(repository, item.id, children) : []);
  }

  private limitOf(list: string): number {
    return this.limits.get(list) ?? PAGE_SIZE;
  }

  private async page(repository: Repository, list: string, listRows: ListRows): Promise<Row[]> {
    const limit = this.limitOf(list);
    try {
      const rows = await listRows(limit + 1);
      if (rows.length <= limit) return rows;
      const command = { title: 'Show More', command: `_${this.definition.id}.showMore`, arguments: [list] };
      const item = { id: `${list}:more`, label: 'Show More…', iconPath: new vscode.ThemeIcon('ellipsis'), command };
      return [...rows.slice(0, limit), { repository, item }];
    } catch (thrown) {
      const error = logError(this.cairn.log, thrown);
      const item = {
        id: `${list}:error`,
        label: error.message,
        tooltip: explain(error),
        iconPath: new vscode.ThemeIcon('error'),
        command: asCommand(buttonsOf(error)[0] ?? SHOW_LOG),
      };
      return [{ repository, item }];
    }
  }

  private async groups(): Promise<Row[]> {
    return (await this.cairn.repositories.list()).map((repository) => this.repositoryRow(repository));
  }

  private repositoryRow(repository: Repository): Row {
    return {
      repository,
      item: {
        id: repository.root,
        label: repository.name,
        tooltip: repository.uri.fsPath,
        iconPath: new vscode.ThemeIcon('repo'),
        contextValue: 'repository',
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      },
      children: (limit) => this.definition.rows(this.cairn, repository, limit),
    };
  }
}

/** A row to click for each action that would help. */
export const buttonRows = (repository: Repository, list: string, advice: Advice): Row[] =>
  buttonsFor(advice, repository.root).map((button) => {
    const [label] = button;
    const iconPath = new vscode.ThemeIcon('arrow-right');
    return { repository, item: { id: `${list}:${label}`, label, iconPath, command: asCommand(button) } };
  });
