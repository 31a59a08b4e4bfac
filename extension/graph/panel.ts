import * as vscode from 'vscode';
import { hasCode } from '../../core/platform/errors';
import type { FromGraph, ToGraph, ToWebview } from '../../webview-ui/protocol';
import type { Cairn, Disposable } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { explain } from '../ui/advice';
import { Batch } from '../ui/batch';
import { logError, showError } from '../ui/notifications';
import { findEvents, isFromReader, parseMessage } from './messages';
import { pageHtml, type Page } from './page';
import { answerReader } from './reader';

export const VIEW_TYPE = 'cairn.graph';

/** Enough to fill a screen while the rest is read. */
const FIRST_PART = 150;
/** Taking in one message is one task of the page, which must stay short. */
const PART = 1000;

const ACTIONS = {
  compare: 'cairn.comparePoints',
  continue: 'cairn.continueFromPoints',
  saveSession: 'cairn.saveSession',
  showLog: 'cairn.showLog',
};

export type Selection = Omit<Extract<ToGraph, { type: 'select' }>, 'type'>;

/** One repository's graph. A hidden page is unloaded, and nothing is read for it until it says that it is back. */
export class GraphPanel implements Page {
  private readonly subscriptions: Disposable[];
  private readonly reload = new Batch(0, () => this.load());
  private ready = false;
  /** Whether the page has rows, so that a first part alone would be a step back. */
  private filled = false;
  /** Kept until a page has it: the editor unloads a page at once, but says so only when what covers it has loaded. */
  private wanted: Selection | undefined;
  private search = new AbortController();
  /** Keeps the Points view from following a selection that a later one has replaced. */
  private following = new AbortController();

  constructor(
    readonly cairn: Cairn,
    readonly repository: Repository,
    private readonly panel: vscode.WebviewPanel,
  ) {
    const dist = vscode.Uri.joinPath(cairn.context.extensionUri, 'dist');
    panel.iconPath = vscode.Uri.joinPath(cairn.context.extensionUri, 'media/graph.svg');
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    panel.webview.html = pageHtml(panel.webview, dist, repository.root);
    this.subscriptions = [
      this.reload,
      panel.webview.onDidReceiveMessage((message) => void this.receive(message)),
      panel.onDidChangeViewState(() => (this.ready &&= panel.visible)),
      cairn.repositories.onDidChange((change) => {
        const matters = change.topics.has('points') || change.topics.has('git');
        if (matters && change.repository.root === repository.root) this.reload.request();
      }),
    ];
    panel.onDidDispose(() => {
      this.ready = false;
      this.search.abort();
      for (const subscription of this.subscriptions) subscription.dispose();
    });
  }

  readonly post = (message: ToWebview): void => {
    if (this.ready) void this.panel.webview.postMessage(message);
  };

  show(column?: vscode.ViewColumn): void {
    this.panel.reveal(this.panel.visible ? undefined : column);
  }

  select(selection: Selection): void {
    this.following.abort();
    this.wanted = selection;
    this.post({ type: 'select', ...selection });
  }

  get visible(): boolean {
    return this.panel.visible;
  }

  dispose(): void {
    this.panel.dispose();
  }

  private async receive(value: unknown): Promise<void> {
    const message = parseMessage(value);
    if (!message) {
      this.cairn.log.warn('The graph sent a message that is not in its protocol. It was ignored.');
      return;
    }
    try {
      await (isFromReader(message) ? answerReader(this, message) : this.answer(message));
    } catch (error) {
      if (!hasCode(error, 'cancelled')) showError(this.cairn.log, error);
    }
  }

  private async answer(message: FromGraph): Promise<unknown> {
    const { root } = this.repository;
    switch (message.type) {
      case 'ready':
        [this.ready, this.filled] = [true, false];
        if (this.wanted) this.select(this.wanted);
        this.reload.request();
        return;
      case 'received':
        if (this.wanted?.id === message.id) this.wanted = undefined;
        return;
      case 'selected':
        // It crossed a later selection that is on its way to the page.
        if (this.wanted) return;
        this.following.abort();
        this.following = new AbortController();
        return vscode.commands.executeCommand('_cairn.points.follow', { root, id: message.id }, this.following.signal);
      case 'find':
        this.search.abort();
        this.search = new AbortController();
        return findEvents(this, message.text, this.search.signal);
      case 'run': {
        const targets = message.ids.map((id) => ({ root, id }));
        return vscode.commands.executeCommand(ACTIONS[message.action], targets[0] ?? { root }, targets);
      }
    }
  }

  private async load(): Promise<void> {
    if (!this.ready) return;
    const read = (limit?: number) => this.cairn.core.call('readGraph', this.repository.root, limit);
    try {
      if (!this.filled) {
        this.filled = true;
        const history = await read(FIRST_PART);
        const more = history.points.length === FIRST_PART;
        this.post({ type: 'history', history, start: 0, more });
        if (!more) return;
      }
      const { points, branches } = await read();
      for (let start = 0; start === 0 || start < points.length; start += PART) {
        const history = { branches, points: points.slice(start, start + PART) };
        this.post({ type: 'history', history, start, more: start + PART < points.length });
      }
    } catch (error) {
      this.post({ type: 'failure', message: explain(logError(this.cairn.log, error)) });
    }
  }
}
