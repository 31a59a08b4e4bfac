import type { BranchLabel } from '../../core/points/graph/model';
import type { ShownPoint } from '../../core/points/graph/view';

// Values of `data-vscode-context`. The editor tests the menu's conditions against them, and gives them to the command.
// `viewItem` and `listMultiSelection` are named as in the Points view, so both menus have the same conditions.

export function pointMenu(root: string, { id, kind, session }: ShownPoint, selection: string[]): string {
  const selected = selection.includes(id) ? selection : [id];
  return JSON.stringify({
    root,
    id,
    session,
    selected,
    viewItem: `point.${kind}`,
    listMultiSelection: selected.length > 1,
  });
}

export function branchMenu({ name, tip, remote }: BranchLabel): string {
  const branch = remote === undefined ? { viewItem: 'branch', branch: name } : { viewItem: 'remoteBranch', remote };
  return JSON.stringify({ ...branch, id: tip, selected: [], listMultiSelection: false });
}
