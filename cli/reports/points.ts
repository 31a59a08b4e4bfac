import { changesNothing } from '../../core/checkpoints/restore/model';
import { agentName } from '../../core/agents/profiles';
import { quote, shortAddress } from '../../core/briefing/markdown';
import type { SavedNote } from '../../core/briefing/notes';
import type { StandingNote } from '../../core/briefing/standing-notes';
import { KEEP_REASONS } from '../../core/checkpoints/restore/model';
import type { RevertPlan } from '../../core/history/revert';
import { requestOf, type BlamedLine, type LineOrigin } from '../../core/history/blame';
import { oneLine, plural, quotePath, shortId, timeAgo } from '../../core/platform/text';
import type { Branch } from '../../core/points/branches';
import type { SearchMatch } from '../../core/points/search';
import { REPLY } from '../../core/recording/titles';
import type { Resumed, RewindPlan } from '../../core/workflows/resume';
import type { ResumedWorktree } from '../../core/workflows/resume-worktree';
import { table } from '../output';

/** Without a branch, on any. */
export const noPoints = (branch?: string): string =>
  branch === undefined
    ? 'No Points yet. A connected agent makes one each turn, and `cairn stash` saves a Session.'
    : `No Points on ${branch} yet, and no turn on this Git branch. \`cairn log --all\` lists the others.`;

export const describeBranches = (branches: Branch[]): string[] =>
  branches.length === 0
    ? ['No branches yet. The first Point starts master.']
    : table(branches.map(({ name, tip }) => [name, shortId(tip)]));

export const describeCreatedBranch = ({ name, tip }: Branch): string => `Created ${name} at ${shortId(tip)}.`;

export const matchRows = (matches: SearchMatch[]): string[] =>
  table(
    matches.map(({ address, type, role, text }) => [shortAddress(address), type === 'message' ? role : type, text]),
  );

const QUOTED = 4000;

export function describeOrigin(origin: LineOrigin | undefined): string[] {
  if (!origin) return ['No agent is known to have written this line.'];
  const { point, title, address, prompt, agent, model, createdAt, concurrent } = origin;
  return [
    `Written by ${agent === null ? 'an agent' : oneLine(agentName(agent), 40)} in turn ${shortId(point)}, ${timeAgo(createdAt)}${model === null ? '' : `, with ${oneLine(model, 60)}`}.`,
    ...(concurrent ? ['Another Session was active during that turn, and may have written it instead.'] : []),
    ...(address === null || prompt === null
      ? ['Its prompt was not recorded.']
      : [`The prompt, at ${shortAddress(address)}:`, quote(prompt, QUOTED)]),
    ...(requestOf(origin) === title && prompt !== null && prompt !== title
      ? [`That was about: ${title.replace(REPLY, '')}`]
      : []),
    `\`cairn show ${shortId(point)}\` has the turn.`,
  ];
}

/** The lines, then the request of each turn that wrote any. */
export function describeBlame(lines: BlamedLine[]): string[] {
  const width = String(lines.at(-1)?.line).length;
  const turns = [
    ...new Map(lines.flatMap(({ origin }) => (origin ? [[origin.address ?? origin.point, origin]] : []))).values(),
  ];
  const label = ({ point, concurrent }: LineOrigin) => shortId(point) + (concurrent ? '?' : '');
  const rows = lines.map(({ line, text, origin }) => [
    ...(turns.length === 0
      ? []
      : origin
        ? [label(origin), oneLine(origin.agent ?? '', 20), oneLine(origin.model ?? '', 30)]
        : ['-', '', '']),
    `${String(line).padStart(width)}  ${text}`,
  ]);
  const requests = turns.map((turn) => [label(turn), timeAgo(turn.createdAt), oneLine(requestOf(turn), 100)]);
  return [
    ...table(rows),
    '',
    ...(turns.length > 0 ? table(requests) : ['No agent is known to have written any of these lines.']),
    ...(turns.some(({ concurrent }) => concurrent)
      ? ['A ? marks a line that another Session could have written too.']
      : []),
  ];
}

export const describeNote = ({ address, kind, target, replaces, branch, redactions }: SavedNote): string[] => [
  [
    `Saved ${kind === 'correction' ? 'note' : kind.replace('-', ' ')} ${shortAddress(address)} on ${branch}.`,
    ...(kind === 'correction' && target !== null ? [`It corrects ${shortAddress(target)}.`] : []),
    ...(replaces === null ? [] : [`${shortAddress(replaces)} no longer stands.`]),
  ].join(' '),
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
];

export const describeNotes = (notes: StandingNote[]): string[] =>
  notes.length === 0
    ? ['No note stands.']
    : table(
        notes.map(({ address, kind, whose, author, paths, text }) => [
          shortAddress(address),
          kind,
          whose === 'teammate' ? `fetched, ${oneLine(author, 30)}` : whose,
          oneLine(paths.length > 0 ? `${text} (${paths.join(', ')})` : text),
        ]),
      );

export function describeWorktree(
  { branch }: Resumed,
  { path, head, gitBranch, kept, savepoint }: ResumedWorktree,
): string[] {
  const position = gitBranch === null ? 'with a detached HEAD' : `on the new Git branch ${gitBranch}`;
  return [
    `Made the worktree ${quotePath(path)} at ${shortId(head)}, ${position}.`,
    ...kept.map((file) => `  not brought: ${quotePath(file.path)} (${KEEP_REASONS[file.reason]})`),
    ...(savepoint === null ? [] : ['It has the Savepoint. `cairn load` there checks it against the files.']),
    `The next Session there continues ${branch === null ? 'detached: no Point branch will move' : `on ${branch}`}.`,
  ];
}

/** `branchOption` is how the reader names a branch. */
export function describeResumed({ branch, bound, readOnly }: Resumed, branchOption: string): string {
  if (readOnly !== undefined) return `Only reading: later Points will not follow from these. ${readOnly}`;
  const who = bound === 'session' ? 'This Session' : 'The next Session here';
  return branch === null
    ? `${who} continues detached: no branch will move. Add ${branchOption} to continue on one.`
    : `${who} continues on ${branch}.`;
}

export const rewindTitle = ({ restore, branch }: RewindPlan): string =>
  `Rewind to ${restore.request.source.name}, on the new branch ${branch}`;

export const revertTitle = (plan: RevertPlan): string =>
  `${changesNothing(plan) ? 'Nothing to revert of' : 'Revert of'} ${plan.request.source.name} "${plan.title}"`;
