import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { hasCode } from '../../core/platform/errors';
import type { Action, Answers, FromReader, Question } from '../../webview-ui/reader/protocol';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import { pointId, type Page } from './page';
import { openChanges, openCommit } from './reader-files';

const count = z.int().check(z.minimum(0));
const line = z.int().check(z.minimum(1));
const point = pointId;

const question = z.discriminatedUnion('about', [
  z.object({ about: z.literal('point'), point, event: z.optional(line) }),
  z.object({
    about: z.literal('page'),
    point,
    subagent: z.optional(z.string()),
    page: z.optional(count),
    event: z.optional(line),
  }),
  z.object({ about: z.literal('text'), point, event: line }),
  z.object({ about: z.literal('hindsight'), point }),
]);

export const readerMessage: z.ZodMiniType<FromReader> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('reader.ask'), request: count, question }),
  z.object({ type: z.literal('reader.copyAddress'), point, event: line }),
  z.object({ type: z.literal('reader.showEvent'), point, event: z.optional(line) }),
  z.object({ type: z.literal('reader.openChanges'), point, path: z.optional(z.string()) }),
  z.object({ type: z.literal('reader.openCommit'), commit: pointId }),
  z.object({ type: z.literal('reader.openSavepoint'), point }),
  z.object({ type: z.literal('reader.openLink'), url: z.string().check(z.regex(/^https?:\/\/\S{1,8000}$/i)) }),
]);

/** Ends what is still being read for a page's last Point. */
const reading = new WeakMap<Page, AbortController>();

function lookUp(page: Page, asked: Question): Promise<Answers[Question['about']]> {
  if (asked.about === 'point') {
    reading.get(page)?.abort();
    reading.set(page, new AbortController());
  }
  const { core } = page.cairn;
  const { root } = page.repository;
  const options = { signal: reading.get(page)?.signal };
  switch (asked.about) {
    case 'point':
      return core.callWith(options, 'openReader', root, asked.point, asked.event);
    case 'page':
      return core.callWith(options, 'readPage', root, asked.point, asked);
    case 'text':
      return core.callWith(options, 'readEventText', root, asked.point, asked.event);
    case 'hindsight':
      return core.callWith(options, 'readHindsight', root, asked.point);
  }
}

async function copyAddress(address: string): Promise<void> {
  await vscode.env.clipboard.writeText(address);
  vscode.window.setStatusBarMessage('Copied the address of the event.', 3000);
}

async function act(page: Page, action: Action): Promise<unknown> {
  switch (action.type) {
    case 'reader.copyAddress':
      return copyAddress(`${action.point}:${action.event}`);
    case 'reader.showEvent':
      page.post({ type: 'select', id: action.point, event: action.event });
      return;
    case 'reader.openChanges':
      return openChanges(page, action.point, action.path);
    case 'reader.openCommit':
      return openCommit(page, action.commit);
    case 'reader.openSavepoint':
      return vscode.commands.executeCommand('cairn.openHandoff', { root: page.repository.root, id: action.point });
    case 'reader.openLink':
      return vscode.env.openExternal(vscode.Uri.parse(action.url, true));
  }
}

/** Gets only messages that `readerMessage` accepts. A failed action becomes a notification; a failed read shows in place. */
export async function answerReader(page: Page, message: FromReader): Promise<unknown> {
  if (message.type !== 'reader.ask') return act(page, message);
  const { request } = message;
  try {
    page.post({ type: 'reader.answer', request, answer: await lookUp(page, message.question) });
  } catch (error) {
    const failure = hasCode(error, 'cancelled') ? 'Cancelled.' : explain(logError(page.cairn.log, error));
    page.post({ type: 'reader.answer', request, failure });
  }
}
