import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { offering, SOURCE_CONTROL } from '../ui/advice';
import { pickOne } from '../ui/questions';
import { literal } from '../ui/text';
import { requireTrust } from '../worker/client';
import type { Repository } from './repositories';

/** What a command was run on: a file, a row of a view, a repository's root, or nothing when it came from the palette. */
export type Target = vscode.Uri | { repository: Repository } | { root: string } | undefined;

/** The repository that a command was run on, else the active file's. Asks when there is neither; undefined on Cancel. */
export async function chooseRepository({ repositories }: Cairn, target: Target): Promise<Repository | undefined> {
  requireTrust();
  if (target instanceof vscode.Uri) return repositories.containing(target);
  if (target && 'repository' in target) return target.repository;
  const all = await repositories.list();
  if (target && 'root' in target) {
    // A link or a webview can name any folder, and must not aim Git at one that the user never opened.
    const named = all.find(({ root }) => root === target.root);
    if (!named)
      throw offering(new CairnError('no-repository', `${target.root} is not open in this window.`), SOURCE_CONTROL);
    return named;
  }
  const active = await repositories.activeRoot();
  if (active) return all.find(({ uri }) => uri.fsPath === active.fsPath) ?? repositories.containing(active);
  if (all.length === 0) throw repositories.absence;
  if (all.length === 1) return all[0];
  const items = all.map((repository) => ({
    repository,
    label: literal(repository.name),
    description: literal(repository.uri.fsPath),
    iconPath: new vscode.ThemeIcon('repo'),
  }));
  return (await pickOne(items, { title: 'Cairn', placeHolder: 'Choose a repository' }))?.repository;
}
