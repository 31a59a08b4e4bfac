import * as vscode from 'vscode';
import { describeWhose } from '../../core/briefing/standing-notes';
import { requestOf } from '../../core/history/blame';
import { plural } from '../../core/platform/text';
import type { NotedOrigin } from '../../core/workflows/blame-notes';
import { writerOf } from '../points/appearance';
import { readerTarget } from '../turns/why';
import { fullTime, markdownText } from '../ui/text';

const SHOWN = { prompt: 700, outcome: 400, note: 300, notes: 4 };
const OPEN_READER = 'cairn.showGraph';

const part = (heading: string, text: string, limit: number) =>
  new vscode.MarkdownString(`**${markdownText(heading, 100)}**  \n${markdownText(text, limit)}`);

/** Only the first part may run a command, and it holds nothing that was said. */
export function describeOrigin(root: string, origin: NotedOrigin): vscode.MarkdownString[] {
  const { address, point, prompt, outcome, notes, concurrent, createdAt } = origin;
  const target = JSON.stringify([readerTarget(root, address ?? point, true)]);
  const query = encodeURIComponent(target).replaceAll('(', '%28').replaceAll(')', '%29');
  const byline = markdownText(`${writerOf(origin)} · ${fullTime(createdAt)}`, 200);
  const header = new vscode.MarkdownString(`${byline} · [Open the Conversation](command:${OPEN_READER}?${query} "")`);
  header.isTrusted = { enabledCommands: [OPEN_READER] };
  const more = notes.length - SHOWN.notes;
  return [
    header,
    ...(concurrent ? [new vscode.MarkdownString('Another Session was active then, and may have written it.')] : []),
    part(prompt === null ? 'Its prompt was not recorded' : 'Prompt', requestOf(origin), SHOWN.prompt),
    ...(outcome === null ? [] : [part('Outcome', outcome, SHOWN.outcome)]),
    ...notes.slice(0, SHOWN.notes).map((note) => part(describeWhose(note), note.text, SHOWN.note)),
    ...(more > 0 ? [new vscode.MarkdownString(`The Points view has ${plural(more, 'more note')}.`)] : []),
  ];
}
