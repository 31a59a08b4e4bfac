import * as vscode from 'vscode';
import type { OnProgress } from '../worker/protocol';
import { literal } from './text';

export function withStatus<T>(title: string, work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}

const QUIET_MS = 800;

/** Only a notification can have a Cancel button, so one appears once the work proves slow. */
export async function withCancel<T>(title: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const result = work(controller.signal);
  const options = { location: vscode.ProgressLocation.Notification, title: literal(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([result]);
    });
  }, QUIET_MS);
  return result.finally(() => clearTimeout(timer));
}

/** For work that counts its steps, and can be cancelled. */
export function withCount<T>(
  title: string,
  work: (watching: { signal: AbortSignal; onProgress: OnProgress }) => Promise<T>,
): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: literal(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    let shown = 0;
    const onProgress: OnProgress = (done, total, news) => {
      const percent = Math.max(shown, (100 * done) / Math.max(total, 1));
      progress.report({ message: literal(news?.step ?? `${done} of ${total}`), increment: percent - shown });
      shown = percent;
    };
    return work({ signal: controller.signal, onProgress });
  });
}
