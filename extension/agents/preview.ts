import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import { diffEntry, showPreview } from '../ui/preview';
import { entry, section } from '../ui/questions';
import type { ResultOf } from '../worker/operations';

type Preview = Pick<ResultOf<'previewSetup'>, 'files' | 'skipped' | 'wakes'>;
type File = Preview['files'][number];

const SCHEME = 'cairn-setup';
const ICONS = { create: 'diff-added', change: 'diff-modified', delete: 'diff-removed' };

/** By a URI's query. Settings can hold keys, so they are kept only while a preview is open. */
const texts = new Map<string, string>();

export const serveSetupPreviews = (): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => texts.get(query) ?? '',
  });

function side(file: File, text: string | null): vscode.Uri {
  const query = randomUUID();
  texts.set(query, text ?? '');
  return vscode.Uri.file(file.path).with({ scheme: SCHEME, query });
}

async function compare(title: string, files: File[]): Promise<void> {
  const [only] = files;
  if (only && files.length === 1) {
    const label = `${path.basename(only.path)} (${title})`;
    const sides = [side(only, only.before), side(only, only.after)];
    await vscode.commands.executeCommand('vscode.diff', ...sides, label, { preserveFocus: true });
  } else if (only) {
    const resources = files.map((file) => [
      vscode.Uri.file(file.path),
      ...[file.before, file.after].map((text) => (text === null ? undefined : side(file, text))),
    ]);
    await vscode.commands.executeCommand('vscode.changes', title, resources);
  }
}

async function closeDiffs(title: string): Promise<void> {
  // The multi-file diff editor has no type of input in the API, so it is known by its label.
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input, label }) =>
      input instanceof vscode.TabInputTextDiff
        ? input.modified.scheme === SCHEME
        : !(input instanceof vscode.TabInputText) && label.startsWith(title),
    );
  await vscode.window.tabGroups.close(tabs);
  texts.clear();
}

/** Opens the changes in the diff editor, under a list of them. True when the user agrees. */
export async function previewSetup(title: string, preview: Preview, gitHook: string | undefined): Promise<boolean> {
  // The user's own files come first: they are what a change could harm.
  const files = preview.files.toSorted((a, b) => Number(b.change === 'change') - Number(a.change === 'change'));
  const summary = [files.length > 0 && plural(files.length, 'file'), gitHook && 'the Git hook'].filter(Boolean);
  try {
    await compare(title, files);
    return await showPreview(title, 'Nothing has been changed yet. Choose a file to see its diff.', (answer) => [
      entry('check', 'Apply', summary.join(' and '), () => answer(true)),
      ...(preview.wakes ? [entry('plug', 'Hooks that are in the settings already', 'begin to record')] : []),
      ...(gitHook ? [entry('git-commit', 'Git hook', gitHook)] : []),
      ...section(
        'Left alone',
        preview.skipped.map(({ name, reason }) => entry('warning', name, reason)),
      ),
      ...section(
        'Files',
        files.map((file) => diffEntry(ICONS[file.change], file.name, file.change, () => compare(title, [file]))),
      ),
    ]);
  } finally {
    await closeDiffs(title);
  }
}
