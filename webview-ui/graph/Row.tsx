import { plural, shortId } from '../../core/platform/text';
import { KIND_NAMES, type BranchLabel } from '../../core/points/graph/model';
import type { ShownPoint, ViewRow } from '../../core/points/graph/view';
import { Icon } from '../elements';
import { agentName } from '../host';
import { viewItemOf } from '../protocol';
import { colourClass, Lanes, ROW_HEIGHT, type Spacing } from './Lanes';

interface RowProps {
  row: ViewRow;
  position: number;
  spacing: Spacing;
  selected: boolean;
  current: boolean;
  /** How many matches of the find it holds. */
  matches: number;
  menu: string;
  onChoose: (mouse: MouseEvent) => void;
  onToggle: () => void;
}

// Making a formatter is slow, and scrolling makes many rows.
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', year: 'numeric' });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function shortTime(date: Date, now = new Date()): string {
  if (date.toDateString() === now.toDateString()) return CLOCK.format(date);
  return (date.getFullYear() === now.getFullYear() ? DAY : DATE).format(date);
}

/** Everything about the row, for its tooltip and for a screen reader, whichever columns there is room for. */
function describe({ point, labels, run }: ViewRow): string[] {
  const { id, title, kind, agent, author, createdAt, files, link, loose, undone } = point;
  return [
    title,
    `${KIND_NAMES[kind]} ${shortId(id)}${agent ? ` by ${agentName(agent)}` : ''}`,
    labels.length > 0 && `Tip of ${labels.map(({ name }) => name).join(', ')}`,
    undone && `Its changes were ${undone}`,
    loose && 'Loose: no branch has it',
    run?.folded && `Folds ${plural(run.ids.length - 1, 'earlier turn')}`,
    files && `${plural(files, 'file')} changed`,
    link && `Commit ${shortId(link.commit)}${link.linked ? '' : ', which no branch or tag here has'}`,
    `${author}, ${FULL.format(new Date(createdAt))}`,
  ].filter((line) => typeof line === 'string');
}

export function Row({ row, position, spacing, selected, current, matches, menu, onChoose, onToggle }: RowProps) {
  const { point, labels, run } = row;
  const description = describe(row);
  const toggle = (mouse: MouseEvent) => {
    mouse.stopPropagation();
    onToggle();
  };
  return (
    <div
      role="row"
      id={`row-${point.id}`}
      class={`point ${colourClass(row.lanes)} ${point.kind} ${point.loose ? 'loose' : ''} ${current ? 'current' : ''}`}
      style={{ top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
      title={description.join('\n')}
      aria-label={description.join('. ')}
      aria-rowindex={position + 1}
      aria-selected={selected}
      aria-expanded={run && !run.folded}
      data-vscode-context={menu}
      onClick={onChoose}
      onContextMenu={selected ? undefined : onChoose}
    >
      <div role="gridcell" class="column-point">
        <Lanes row={row} spacing={spacing} />
        {labels.length > 0 && (
          <span class="labels">
            {labels.map((label) => (
              <span class={label.remote ? 'branch remote' : 'branch'} data-vscode-context={branchMenu(label)}>
                <Icon name={label.remote ? 'cloud' : 'git-branch'} />
                <span>{label.name}</span>
              </span>
            ))}
          </span>
        )}
        <span class="point-title">{point.title}</span>
        {point.undone && <span class={point.undone === 'undone' ? 'undone wholly' : 'undone'}>{point.undone}</span>}
        {point.link && (
          <span class={point.link.linked ? 'commit-id' : 'commit-id unlinked'}>
            <Icon name="git-commit" />
            <span>{shortId(point.link.commit)}</span>
          </span>
        )}
        {run && (
          <span class="fold" title={run.folded ? 'Show these turns' : 'Fold these turns'} onClick={toggle}>
            <Icon name={run.folded ? 'chevron-right' : 'chevron-down'} />
            {plural(run.ids.length, 'turn')}
          </span>
        )}
        {matches > 0 && <span class="matches">{plural(matches, 'match', 'matches')}</span>}
      </div>
      <div role="gridcell" class="column-agent">
        {point.agent && agentName(point.agent)}
      </div>
      <div role="gridcell" class="column-files">
        {point.files || ''}
      </div>
      <div role="gridcell" class="column-author">
        {point.author}
      </div>
      <div role="gridcell" class="column-time">
        {shortTime(new Date(point.createdAt))}
      </div>
    </div>
  );
}

// Values of `data-vscode-context`. The editor tests the menu's conditions against them, and gives them to the command.
// `viewItem` and `listMultiSelection` are named as in the Points view, so both menus have the same conditions.

export function pointMenu(root: string, { id, kind, session }: ShownPoint, selection: string[]): string {
  const selected = selection.includes(id) ? selection : [id];
  return JSON.stringify({
    root,
    id,
    session,
    selected,
    viewItem: viewItemOf(kind, session),
    listMultiSelection: selected.length > 1,
  });
}

function branchMenu({ name, tip, remote }: BranchLabel): string {
  const branch = remote === undefined ? { viewItem: 'branch', branch: name } : { viewItem: 'remoteBranch', remote };
  return JSON.stringify({ ...branch, id: tip, selected: [], listMultiSelection: false });
}
