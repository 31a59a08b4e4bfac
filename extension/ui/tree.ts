import * as vscode from 'vscode';
import type { Advice } from '../../core/platform/actions';
import type { Cairn, Disposable } from '../cairn';
import type { Repository } from '../repositories/repositories';
import type { Topic } from '../repositories/watcher';
import { asCommand, buttonsFor, buttonsOf, explain, SHOW_LOG } from './advice';
import { DrawnTree } from './drawn';
import { logError } from './notifications';

const PAGE_SIZE = 50;

/** A row of a view, and the argument of the commands in its menus. */
export interface Row {
  repository: Repository;
  /** Its `id` is unique in the view, so that selection, expansion and paging outlive a refresh. */
  item: Omit<vscode.TreeItem, 'id'> & { id: string };
  children?: ListRows;
}

/** Lists at least `limit` rows if there are that many. The view cuts the list to a page and offers the rest. */
export type ListRows = (limit: number) => Promise<Row[]>;

/** A row by its id and that of its list, and about how far down that list it is. */
interface RowPlace {
  list: string;
  id: string;
  position: number;
}

export interface ViewDefinition {
  id: string;
  /** The change that makes the rows out of date. Without one, the view's owner calls `refresh`. */
  follows?: Topic;
  canSelectMany?: boolean;
  rows(cairn: Cairn, repository: Repository, limit: number): Promise<Row[]>;
}

const drawnTrees = new Set<DrawnTree<Row>>();

/** Settles when each view has drawn the changes that it has heard of. */
export const viewsDrawn = (): Promise<unknown> => Promise.all([...drawnTrees].map((tree) => tree.idle));

/** A view with the same kind of rows for each repository, grouped by repository when there are several. */
export class RepositoryTree implements vscode.Disposable {
  readonly view: vscode.TreeView<Row>;
  private readonly drawn: DrawnTree<Row>;
  private readonly limits = new Map<string, number>();
  private readonly subscriptions: Disposable[];
  private stale = false;
  /** A view that is shown at start-up waits for the first list of repositories, so that list is no news to it. */
  private listed = false;

  constructor(
    private readonly cairn: Cairn,
    private readonly definition: ViewDefinition,
  ) {
    this.drawn = new DrawnTree<Row>(definition, (parent) => (parent ? this.page(parent) : this.topRows()));
    this.view = this.drawn.view;
    drawnTrees.add(this.drawn);
    this.subscriptions = [
      this.drawn,
      this.view.onDidChangeVisibility(() => {
        if (this.stale) this.refresh();
      }),
      cairn.repositories.onDidChangeList(() => {
        if (!this.listed) return;
        // The welcome content can change though the rows do not, and Refresh Views ends here.
        this.drawn.invalidate();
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

  refresh(): void {
    if (!this.drawn.started) return;
    this.stale = !this.view.visible;
    if (!this.stale) void this.drawn.update();
  }

  /** Selects a row of the list under one of a repository's top rows, turning pages as far as `position`. */
  async reveal(repository: Repository, { list, id, position }: RowPlace, signal?: AbortSignal): Promise<void> {
    this.limits.set(list, Math.max(this.limitOf(list), (Math.floor(position / PAGE_SIZE) + 1) * PAGE_SIZE));
    // The row may be newer than those on show.
    await this.drawn.update();
    const child = async (parent: Row | undefined, wanted: string) =>
      (await this.drawn.getChildren(parent)).find(({ item }) => item.id === wanted);
    await this.drawn.select(async () => {
      const parent = await child(await child(undefined, repository.root), list);
      return parent && child(parent, id);
    }, signal);
  }

  /** Selects a matching row that is on show, if it can in the list of the selected row. Says whether there was one. */
  selectOnShow(matches: (row: Row) => boolean, signal?: AbortSignal): Promise<boolean> {
    return this.drawn.select(async () => {
      const rows = (await this.drawn.onShow()).filter(matches);
      const lists = this.view.selection.map((row) => this.drawn.getParent(row));
      return rows.find((row) => lists.includes(this.drawn.getParent(row))) ?? rows[0];
    }, signal);
  }

  dispose(): void {
    drawnTrees.delete(this.drawn);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async topRows(): Promise<Row[]> {
    const groups = (await this.cairn.repositories.list()).map((repository) => this.repositoryRow(repository));
    this.listed = true;
    const rows = groups[0] && groups.length === 1 ? await this.page(groups[0]) : groups;
    // The editor also shows welcome content while the first rows load, so "nothing yet" waits for this key.
    const empty = groups.length > 0 && rows.length === 0;
    void vscode.commands.executeCommand('setContext', `${this.definition.id}.empty`, empty);
    return rows;
  }

  private limitOf(list: string): number {
    return this.limits.get(list) ?? PAGE_SIZE;
  }

  private async page({ repository, item: { id: list }, children }: Row): Promise<Row[]> {
    const limit = this.limitOf(list);
    try {
      const rows = (await children?.(limit + 1)) ?? [];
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
