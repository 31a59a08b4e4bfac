import {
  isAction,
  withAdvice,
  word,
  wordAdvice,
  type Action,
  type Advice,
  type Wording,
} from '../../core/platform/actions';
import { CairnError } from '../../core/platform/errors';

/** A button's title, and the command that it runs with its arguments. */
export type Button = [title: string, command: string, ...args: unknown[]];

export const SHOW_LOG: Button = ['Show Log', 'cairn.showLog'];
export const SOURCE_CONTROL: Button = ['Open Source Control', 'workbench.view.scm'];
const SHOW_POINTS: Button = ['Show Points', 'cairn.points.focus'];

/** A sentence is for what no button says by itself. Neither is given for a choice that the editor never offers. */
interface Offer {
  say?: string;
  button?: Button;
}

function offers(root: string): Wording<Offer> {
  const run = (title: string, command: string, target: object = {}): Offer => ({
    button: [title, command, { root, ...target }],
  });
  const create = run('Create Savepoint', 'cairn.createSavepoint');
  const answerChecks = (title: string) => run(title, 'cairn.createSavepoint', { askChecks: true });
  const nothing = () => ({});
  return {
    save: () => create,
    load: () => run('Load Savepoint', 'cairn.loadSavepoint'),
    refresh: ({ missing }) =>
      missing === 'drop'
        ? run('Drop the File', 'cairn.refreshSavepoint', { dropMissing: true })
        : run(missing ? 'Follow the Rename' : 'Refresh Savepoint', 'cairn.refreshSavepoint'),
    'write-input': () => create,
    'list-sessions': () => ({ button: SHOW_POINTS }),
    status: () => ({ button: ['Show Agents', 'cairn.agents.focus'] }),
    import: () => run('Import Past Sessions', 'cairn.importSessions'),
    check: () => run('Check Recording', 'cairn.checkRecording'),
    why: () => ({ say: 'Choose Why Is This Line Here? in the menu of any line.' }),
    continue: () => run('Continue in…', 'cairn.continueIn'),
    run: () => ({ say: 'Run the checks in a terminal.' }),
    stash: () => run('Save Session', 'cairn.saveSession'),
    'create-checkpoint': () => run('Create Checkpoint', 'cairn.createCheckpoint'),
    'list-checkpoints': () => ({ button: ['Show Checkpoints', 'cairn.checkpoints.focus'] }),
    undo: () => run('Undo Last Restore…', 'cairn.undoRestore'),
    'list-points': () => run('Show Graph', 'cairn.showGraph'),
    'list-notes': () => ({ button: SHOW_POINTS }),
    'list-branches': () => ({ button: SHOW_POINTS }),
    'resume-in-worktree': () => run('Resume in New Worktree…', 'cairn.resumeInWorktree'),
    // It is for another clone, where no button reaches.
    'push-files': () => ({ say: 'In the clone that has them, use Push Branch with Files.' }),
    show: ({ address }) => run('Open Point', 'cairn.openPoint', { id: address.split(':')[0] }),
    search: () => run('Search Points…', 'cairn.searchPoints'),
    resume: ({ points = [] }) =>
      run('Continue from Points…', 'cairn.continueFromPoints', points[0] ? { id: points[0], selected: points } : {}),
    rewind: ({ point }) => run('Rewind to Here…', 'cairn.rewind', { id: point }),
    revert: ({ point }) => run('Revert Turn…', 'cairn.revertTurn', { id: point }),
    forget: ({ address }) => run('Forget…', 'cairn.forget', address === 'ADDRESS' ? {} : { address }),
    fetch: ({ remote, join }) => run(join ? 'Fetch and Join' : 'Fetch Points', 'cairn.fetch', { remote, join }),
    'choose-mode': () => run('Choose Milestone Mode…', 'cairn.chooseMilestoneMode'),
    'commit-milestone': () => run('Commit Milestone…', 'cairn.commitMilestone'),
    'revert-milestone': () => run('Revert Milestone…', 'cairn.revertMilestone'),
    'list-milestones': () => ({ button: ['Show Milestones', 'cairn.milestones.focus'] }),
    connect: ({ agent }) => run('Connect Agents', 'cairn.connectAgents', agent ? { source: agent } : {}),
    disconnect: () => run('Disconnect Agents', 'cairn.disconnectAgents'),
    'install-hooks': () => run('Install Git Hooks', 'cairn.installGitHooks'),
    'uninstall-hooks': () => run('Uninstall Git Hooks', 'cairn.uninstallGitHooks'),
    'git-init': () => ({ button: SOURCE_CONTROL }),
    'git-status': () => ({ button: SOURCE_CONTROL }),
    'add-remote': () => ({ button: ['Add Remote', 'git.addRemote', root] }),

    'give-handoff': () => create,
    'give-part': () => ({ ...create, say: 'Create the Savepoint again to give it.' }),
    replace: () => create,
    'confirm-idle': () => ({
      ...run('Refresh Savepoint', 'cairn.refreshSavepoint'),
      say: 'Once none is, refresh the Savepoint.',
    }),
    'settle-checks': () => ({
      ...answerChecks('Say Why Not…'),
      say: 'Run them in a terminal and create the Savepoint again, or say why they were not run.',
    }),
    'record-checks': () => ({ ...create, say: 'Run them in a terminal, and create the Savepoint again.' }),
    'excuse-failure': () => ({
      ...answerChecks('Say Why…'),
      say: 'Fix it and run it again, or say why that failure is expected.',
    }),
    'leave-commit': ({ instead }) => ({
      button: SOURCE_CONTROL,
      say: `${instead ? 'Or commit' : 'Commit'} the changes yourself.`,
    }),
    'skip-hooks': ({ withFiles, branch, remote }) => ({
      ...run('Push Without Hooks…', withFiles ? 'cairn.pushWithFiles' : 'cairn.push', {
        branch,
        remote,
        verify: false,
      }),
      say: 'The pre-push hook may have stopped it.',
    }),
    'push-as-branch': ({ branch, remote }) => ({
      ...run('Push as Branch…', 'cairn.push', { branch, remote, asBranch: true }),
      say: 'It may take only branches and tags.',
    }),
    'mark-conflicts': ({ point, paths }) =>
      run('Revert with Conflict Markers…', 'cairn.revertTurn', { id: point, paths, merge: true }),
    'take-sessions': () => run('Take Them Along…', 'cairn.push', { withSessions: true }),
    'choose-remote': ({ remotes }) => ({ say: remotes ? `There is ${remotes.join(', ')}.` : 'Or use another remote.' }),
    'preview-again': () => ({ say: 'Start again, to see what it would do now.' }),
    'allow-writing': () => ({ say: 'Check the permissions.' }),
    'name-agent': () => run('Connect Agents', 'cairn.connectAgents'),
    'name-session': () => ({ button: SHOW_POINTS }),
    'name-repository': nothing,
    'name-transcript': nothing,
    'name-paths': nothing,
    'check-paths': nothing,
    'choose-output': nothing,
    'allow-redaction': nothing,
    'user-scope': nothing,
  };
}

export function buttonsFor({ next = [] }: Advice, root: string): Button[] {
  const buttons = next
    .filter(isAction)
    .map((action) => word(offers(root), action).button)
    .filter((button) => button !== undefined);
  return [...new Map(buttons.map((button) => [button[0], button])).values()];
}

function sentence(action: Action): string {
  const { say, button } = word(offers(''), action);
  return say ?? (button && 'lead' in action ? `${action.lead}, use ${button[0].replace('…', '')}.` : '');
}

/** Something to try: what it is for, and how. */
export function describeIdea(idea: Action & { lead: string }): string {
  const { say, button } = word(offers(''), idea);
  return button ? `${idea.lead}: ${button[0]}` : `${idea.lead}. ${say ?? ''}`;
}

/** What to do, in the editor's words. */
export const advise = (advice: Advice): string => wordAdvice(advice, sentence) ?? '';

export const explain = (said: Advice & { message: string }): string => withAdvice(said, sentence);

/** Only where an error is thrown, or leaves the worker, is its repository known. */
const errorButtons = new WeakMap<CairnError, Button[]>();

export function offering(error: CairnError, ...buttons: Button[]): CairnError {
  errorButtons.set(error, buttons);
  return error;
}

export const buttonsOf = (error: CairnError): Button[] => errorButtons.get(error) ?? [];

/** An error of the editor's own, whose button acts on the repository at `root`. */
export const refusal = (root: string, code: string, message: string, action: Action, hint?: string): CairnError =>
  offering(new CairnError(code, message, { hint, next: action }), ...buttonsFor({ next: [action] }, root));

export const asCommand = ([title, command, ...args]: Button) => ({ title, command, arguments: args });
