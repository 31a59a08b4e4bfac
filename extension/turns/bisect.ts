import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import type { Run } from '../../core/evidence/runs';
import type { BisectResult } from '../../core/history/bisect/bisect';
import { summarizeBisect } from '../../core/history/bisect/describe';
import { oneLine, quotePath } from '../../core/platform/text';
import type { Cairn, Feature } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { buttonsFor, type Button } from '../ui/advice';
import { showDialog } from '../ui/notifications';
import { withCount } from '../ui/progress';
import { askText, listLines } from '../ui/questions';
import { literal } from '../ui/text';
import type { Row } from '../ui/tree';
import { readerTarget } from './why';

const TITLE = 'Find the Turn That Broke This';
const SHOW_OUTPUT: Button = ['Show Output', '_cairn.bisect.showOutput'];
const OPEN_PATCH = '_cairn.bisect.openPatch';

/** What the command printed in the last search. It is made by the first. */
let output: vscode.OutputChannel | undefined;

export const bisecting: Feature = () => [
  vscode.commands.registerCommand(SHOW_OUTPUT[1], () => output?.show()),
  vscode.commands.registerCommand(OPEN_PATCH, async (content: string) =>
    vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'diff', content })),
  ),
  { dispose: () => output?.dispose() },
];

export async function findBreakingTurn(cairn: Cairn, target: Target | (Row & { check: Run })): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const failed = target && 'check' in target ? target.check : await cairn.core.call('lastFailedRun', root);
  const folder = failed?.folder ?? '';
  const typed = await askText({
    title: cairn.repositories.title(TITLE, root),
    prompt: literal(
      `Type a command that fails now. It runs in ${folder ? quotePath(folder) : 'the root'} of a copy of the saved files.`,
    ),
    placeHolder: 'npm test',
    value: failed?.command,
    validateInput: (line) => (line.trim() === '' ? 'Type a command.' : undefined),
  });
  if (typed === undefined) return;
  const channel = (output ??= vscode.window.createOutputChannel('Cairn Bisect'));
  channel.clear();
  const result = await withCount('Finding the turn', ({ signal, onProgress }) =>
    cairn.core.callWith(
      {
        signal,
        onProgress(done, total, news) {
          if (news?.output === undefined) onProgress(done, total, news);
          else channel.append(stripVTControlCharacters(news.output));
        },
      },
      'bisectLine',
      root,
      typed.trim(),
      folder,
    ),
  );
  await announce(root, result);
}

function announce(root: string, result: BisectResult): Promise<void> {
  const { point, address, prompt, files, patch } = result;
  const detail = [
    ...(prompt === null ? [] : [`Prompt: ${oneLine(prompt, 300)}`]),
    ...(files.length > 0 ? [`Changed:\n${listLines(files.map(quotePath))}`] : []),
  ];
  const buttons = buttonsFor(result, root);
  if (point !== null) buttons.push(['Open the Conversation', 'cairn.showGraph', readerTarget(root, address ?? point)]);
  if (patch) buttons.push(['Open the Diff', OPEN_PATCH, `${patch}\n`]);
  if (result.runs > 0) buttons.push(SHOW_OUTPUT);
  return showDialog('info', summarizeBisect(result), detail.join('\n\n'), buttons);
}
