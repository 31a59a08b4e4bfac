import * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import type { Problem } from '../../core/workflows/check';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { workspaceStorage } from '../sessions/list';
import { advise, buttonsFor } from '../ui/advice';
import { showDialog } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { entry, pickOne, section, type Entry } from '../ui/questions';
import { literal } from '../ui/text';

export async function checkRecording(cairn: Cairn, target: Target): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const { problems, working } = await withCancel('Checking the recording', (signal) =>
    cairn.core.callWith({ signal }, 'checkRecording', root, workspaceStorage(cairn)),
  );
  void vscode.commands.executeCommand('_cairn.agents.refresh');
  const items = [
    ...section(
      'Problems',
      problems.flatMap((problem) => problemEntries(problem, root)),
    ),
    ...section(
      'In order',
      working.map((line) => entry('pass', line, '')),
    ),
  ];
  const placeHolder = problems.length > 0 ? `${plural(problems.length, 'problem')} found` : 'No problem was found';
  const chosen = await pickOne(items, { title: cairn.repositories.title('Check Recording', root), placeHolder });
  await chosen?.choose?.();
}

/** The problem, which opens in full since a row cuts it short, and under it each fix. */
function problemEntries(problem: Problem, root: string): Entry[] {
  const [advice, buttons] = [advise(problem), buttonsFor(problem, root)];
  const open = () => showDialog('warning', problem.message, advice, buttons);
  return [
    { ...entry('warning', problem.message, '', open), detail: literal(advice) || undefined },
    ...buttons.map(([title, command, ...args]) =>
      entry('arrow-right', title, '', () => vscode.commands.executeCommand(command, ...args)),
    ),
  ];
}
