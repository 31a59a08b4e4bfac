import { watch, type FSWatcher } from 'node:fs';
import * as vscode from 'vscode';
import { isMissing } from '../../core/platform/errors';
import type { ListedSession } from '../../core/recording/unsaved';
import type { Cairn, Disposable } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { explain } from '../ui/advice';
import { Batch } from '../ui/batch';
import { logError } from '../ui/notifications';

export interface FoundSessions {
  unsaved: ListedSession[];
  warnings: string[];
}

const NONE: FoundSessions = { unsaved: [], warnings: [] };
const WATCHED = 20;
const SETTLE_MS = 1000;

/**
 * Each repository's unsaved Sessions. Nothing polls, and agents' folders are not watched, since every project's
 * Sessions grow there. A list goes out of date when the user comes back, a terminal's command ends, Points
 * change, or a recent saved transcript grows. It is read again only while the view is shown.
 */
export class SessionList implements vscode.Disposable {
  private readonly found = new Map<string, FoundSessions>();
  private readonly current = new Map<string, Promise<FoundSessions>>();
  private readonly watchers = new Map<string, FSWatcher[]>();
  private readonly batch = new Batch(SETTLE_MS, () => this.lookAgain());
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly cairn: Cairn,
    private readonly onChange: () => void,
    private readonly isShown: () => boolean,
  ) {
    this.subscriptions = [
      this.batch,
      cairn.repositories.onDidChangeList(() => this.current.clear()),
      cairn.repositories.onDidChange(
        ({ repository, topics }) => topics.has('points') && this.current.delete(repository.root),
      ),
      vscode.window.onDidChangeWindowState(this.whenFocusReturns()),
      vscode.window.onDidEndTerminalShellExecution(() => this.batch.request()),
    ];
  }

  /** What was last found. `onChange` follows if a new look finds something else. */
  known(repository: Repository): FoundSessions {
    void this.load(repository);
    return this.found.get(repository.root) ?? NONE;
  }

  load({ root }: Repository): Promise<FoundSessions> {
    const loading =
      this.current.get(root) ??
      this.read(root).then((found) => {
        // A look that began later has the later news.
        if ((this.current.get(root) ?? loading) !== loading) return found;
        const changed = JSON.stringify(found) !== JSON.stringify(this.found.get(root) ?? NONE);
        this.found.set(root, found);
        if (changed) this.onChange();
        return found;
      });
    this.current.set(root, loading);
    return loading;
  }

  /** Reloads the view only for news. */
  async lookAgain(): Promise<void> {
    this.current.clear();
    if (this.isShown()) await Promise.all((await this.cairn.repositories.list()).map((each) => this.load(each)));
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    for (const root of this.watchers.keys()) this.follow(root, []);
  }

  // The window's state also changes when the user goes idle.
  private whenFocusReturns() {
    let { focused } = vscode.window.state;
    return (state: vscode.WindowState) => {
      if (state.focused && !focused) this.batch.request();
      focused = state.focused;
    };
  }

  private async read(root: string): Promise<FoundSessions> {
    try {
      const { sessions, warnings } = await this.cairn.core.call('listSessions', root, workspaceStorage(this.cairn));
      // One that is listed as unsaved stays so, however it grows.
      this.follow(root, sessions.filter(({ unsavedEvents }) => unsavedEvents === 0).slice(0, WATCHED));
      return { unsaved: sessions.filter(({ unsavedEvents }) => unsavedEvents > 0), warnings };
    } catch (error) {
      return { unsaved: [], warnings: [explain(logError(this.cairn.log, error))] };
    }
  }

  private follow(root: string, sessions: ListedSession[]): void {
    const failed = (error: unknown) => isMissing(error) || logError(this.cairn.log, error);
    for (const watcher of this.watchers.get(root) ?? []) watcher.close();
    const watchers = sessions.flatMap(({ path }) => {
      try {
        return watch(path, () => this.batch.request()).on('error', failed);
      } catch (error) {
        failed(error);
        return [];
      }
    });
    this.watchers.set(root, watchers);
  }
}

/** Where this editor keeps its own chats. `storageUri` is `workspaceStorage/<workspace>/<extension>`. */
export const workspaceStorage = ({ context: { storageUri } }: Cairn): string[] =>
  storageUri ? [vscode.Uri.joinPath(storageUri, '..', '..').fsPath] : [];
