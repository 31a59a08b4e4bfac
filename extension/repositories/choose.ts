import * as vscode from 'vscode';
import type { Cairn } from '../cairn';
import { literal } from '../ui/text';
import { requireTrust } from '../worker/client';
import type { Repository } from './repositories';

/** What a command was run on: a file, a row of a view, or nothing when it came from the palette. */
export type Target = vscode.Uri | { repository: Repository } | undefined;

/** The repository that a command is about. Asks when that is not plain; undefined when the user gives up. */
export async function chooseRepository({ repositories }: Cairn, target: Target): Promise<Repository | undefined> {
  requireTrust();
  if (target instanceof vscode.Uri) return repositories.containing(target);
  if (target?.repository) return target.repository;
  const all = await repositories.list();
  if (all.length === 0) throw repositories.absence;
  if (all.length === 1) return all[0];
  const items = all.map((repository) => ({
    repository,
    label: literal(repository.name),
    description: literal(repository.uri.fsPath),
    iconPath: new vscode.ThemeIcon('repo'),
  }));
  return (await vscode.window.showQuickPick(items, { title: 'Cairn', placeHolder: 'Choose a repository' }))?.repository;
}
