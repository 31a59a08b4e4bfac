import type * as vscode from 'vscode';
import type { NotedOrigin } from '../../core/workflows/blame-notes';
import type { Cairn } from '../cairn';
import { holds, relativePath, rootedPath, type Repository } from '../repositories/repositories';
import { logError } from '../ui/notifications';
import { shiftLines, type Edit } from './shift';

const PAUSE_MS = 400;

/** Who wrote each line of one document that is in view. */
export class BlamedFile implements vscode.Disposable {
  lines: (NotedOrigin | undefined)[] = [];
  repository: Repository | undefined;
  private timer: NodeJS.Timeout | undefined;
  private reading: AbortController | undefined;

  constructor(
    private readonly cairn: Cairn,
    private readonly document: vscode.TextDocument,
    private readonly changed: () => void,
  ) {
    void this.read();
  }

  follow(edits: readonly Edit[]): void {
    this.lines = edits.reduce(shiftLines, this.lines);
    this.changed();
    this.renew();
  }

  /** Reads again after a pause, and drops a reading that is under way. */
  renew(): void {
    this.dispose();
    this.timer = setTimeout(() => void this.read(), PAUSE_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.reading?.abort();
  }

  private async read(): Promise<void> {
    const { signal } = (this.reading = new AbortController());
    try {
      const lines = await this.blame(signal);
      signal.throwIfAborted();
      this.lines = lines;
    } catch (error) {
      if (signal.aborted) return;
      logError(this.cairn.log, error);
      this.lines = [];
    }
    this.changed();
  }

  private async blame(signal: AbortSignal): Promise<BlamedFile['lines']> {
    const { uri } = this.document;
    const around = (await this.cairn.repositories.list()).filter((repository) => holds(repository, uri));
    const [repository] = around.sort((a, b) => b.uri.fsPath.length - a.uri.fsPath.length);
    this.repository = repository;
    if (!repository) return [];
    const file = rootedPath(repository, relativePath(repository, uri));
    return this.cairn.core.callWith({ signal }, 'blameWithNotes', repository.root, file, this.document.getText());
  }
}
