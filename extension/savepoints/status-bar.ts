import * as vscode from 'vscode';
import { oneLine } from '../../core/platform/text';
import type { SavepointReport } from '../../core/savepoints/report';
import type { Cairn, Feature } from '../cairn';
import type { Repository } from '../repositories/repositories';
import type { Change } from '../repositories/watcher';
import { explain } from '../ui/advice';
import { Batch } from '../ui/batch';
import { logError } from '../ui/notifications';
import { literal } from '../ui/text';
import { hasSavepoint, savepointUri } from './locate';
import { followTerminals } from './running';

export const savepoints: Feature = (cairn) => [new SavepointStatusBar(cairn), ...followTerminals()];

interface Status {
  state: SavepointReport['state'];
  lines: string[];
}

const ICONS: Record<Status['state'], string> = { ready: 'pass', drifted: 'warning', blocked: 'circle-slash' };

/** Says whether the Savepoint is ready, drifted or blocked. A repository without one costs no Git process. */
class SavepointStatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('savepoint', vscode.StatusBarAlignment.Left);
  /** A repository is missing from here while its status is out of date. Null: it has no Savepoint. */
  private readonly statuses = new WeakMap<Repository, Promise<Status | null>>();
  private readonly batch = new Batch(300, () => this.update());
  private readonly subscription: vscode.Disposable;
  private current: Repository | undefined;

  constructor(private readonly cairn: Cairn) {
    this.item.name = 'Cairn Savepoint';
    this.subscription = vscode.Disposable.from(
      this.item,
      this.batch,
      vscode.window.tabGroups.onDidChangeTabs(() => this.batch.request()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.batch.request()),
      cairn.repositories.onDidChangeList(() => this.batch.request()),
      cairn.repositories.onDidChange(async ({ repository, ...change }) => {
        if (await this.isUnaffected(repository, change)) return;
        this.statuses.delete(repository);
        this.batch.request();
      }),
    );
  }

  dispose(): void {
    this.subscription.dispose();
  }

  /** A build or a log can write ignored files all day, and asking Git about them costs far less than a check. */
  private async isUnaffected(repository: Repository, { topics, files }: Change): Promise<boolean> {
    const paths = [...files];
    // A .gitignore can ignore itself, and still decides which other files count.
    if (topics.size > 1 || paths.length === 0 || paths.some((file) => file.endsWith('.gitignore'))) return false;
    if (!(await this.statuses.get(repository))) return false;
    return this.cairn.core.call('ignoresAll', repository.root, paths).catch((error: unknown) => {
      logError(this.cairn.log, error);
      return false;
    });
  }

  private async update(): Promise<void> {
    const all = await this.cairn.repositories.list();
    for (const repository of await this.candidates(all)) {
      const pending = this.statuses.get(repository) ?? this.check(repository);
      this.statuses.set(repository, pending);
      const status = await pending;
      if (!status) continue;
      this.show(repository, status, all.length > 1);
      return;
    }
    this.item.hide();
  }

  /** The active file's repository and no other. Without one, the one shown so far, then the rest. */
  private async candidates(all: Repository[]): Promise<Repository[]> {
    const active = await this.cairn.repositories.activeRoot();
    if (active) return all.filter(({ uri }) => uri.fsPath === active.fsPath);
    return all.toSorted((a, b) => Number(b === this.current) - Number(a === this.current));
  }

  private async check(repository: Repository): Promise<Status | null> {
    try {
      if (!(await hasSavepoint(repository))) return null;
      const report = await this.cairn.core.call('loadSavepoint', repository.root, savepointUri(repository).fsPath);
      const { state, goal, nextAction, reasons } = report;
      return { state, lines: [`Goal: ${goal}`, `Next: ${nextAction}`, ...reasons.map(explain)] };
    } catch (error) {
      return { state: 'blocked', lines: [explain(logError(this.cairn.log, error))] };
    }
  }

  private show(repository: Repository, { state, lines }: Status, named: boolean): void {
    this.current = repository;
    this.item.text = `$(${ICONS[state]}) Savepoint ${state}${named ? ` (${literal(repository.name)})` : ''}`;
    this.item.tooltip = lines.map((line) => literal(oneLine(line, 200))).join('\n');
    this.item.backgroundColor =
      state === 'ready' ? undefined : new vscode.ThemeColor('statusBarItem.warningBackground');
    this.item.command = { title: 'Load Savepoint', command: 'cairn.loadSavepoint', arguments: [{ repository }] };
    this.item.show();
  }
}
