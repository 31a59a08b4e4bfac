import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangeKind } from '../../core/git/diff';
import { quotePath } from '../../core/platform/text';
import { CHANGE_ICONS } from '../revisions';
import type { Row } from '../ui/tree';

export interface ChangedFile {
  path: string;
  change: ChangeKind;
}

export function fileItem(list: string, { path: file, change }: ChangedFile): Row['item'] {
  const { dir, base } = path.posix.parse(file);
  return {
    id: `${list}/${file}`,
    label: quotePath(base),
    description: quotePath(dir),
    tooltip: `${quotePath(file)}, ${change}`,
    accessibilityInformation: { label: `${file}, ${change}` },
    iconPath: new vscode.ThemeIcon(CHANGE_ICONS[change]),
  };
}
