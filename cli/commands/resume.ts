import { Option, type Command } from 'commander';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { agentName, forgetCaller, PROFILES } from '../../core/agents/profiles';
import { streamWholeHistory } from '../../core/briefing/document';
import { openRepo, type Repo } from '../../core/git/repo';
import { withAdvice } from '../../core/platform/actions';
import { hasCode } from '../../core/platform/errors';
import { fromPath } from '../../core/platform/start';
import { printable } from '../../core/platform/text';
import { streamHistory, type PointWithEvents } from '../../core/points/events';
import { cancelResume } from '../../core/recording/binding';
import { DEFAULT_BUDGET, writeBriefing, writeBriefingAbout } from '../../core/workflows/briefing';
import { fetchAdvice } from '../../core/workflows/log';
import { resume, type Resumed, type ResumeRequest } from '../../core/workflows/resume';
import { execute } from '../execute';
import { repoOf, wholeNumber } from '../input';
import { respond, wantsJson, warn } from '../output';
import { describeResumed, describeWorktree, noPoints } from '../reports/points';
import { sandboxHint } from '../sandbox';

interface Options extends ResumeRequest {
  budget: number;
  full?: boolean;
  about?: string;
  worktree?: string;
  cancel?: boolean;
  in?: string;
}

export function addResumeCommand(program: Command): void {
  program
    .command('resume')
    .description('get a briefing on Points, and continue from them')
    .argument(
      '[points...]',
      'branches, fetched branches or Point ids (default: the current Point branch, and the latest work)',
    )
    .addOption(
      new Option('--latest', "only this Git branch's newest Session, and what it resumed").conflicts([
        'gitBranch',
        'about',
      ]),
    )
    .addOption(new Option('--git-branch <name>', 'only the Sessions that worked on that Git branch').conflicts('about'))
    .addOption(
      new Option('--in <agent>', 'start that agent here, already briefed')
        .choices(PROFILES.flatMap(({ name, program }) => (program ? name : [])))
        .conflicts(['about', 'peek', 'full', 'budget', 'session', 'cancel']),
    )
    .option('--branch <name>', 'start this branch here, or continue it')
    .option('--peek', 'only read')
    .option('--budget <tokens>', 'the most that the briefing may take', wholeNumber, DEFAULT_BUDGET.tokens)
    .addOption(
      new Option('--about <subject>', 'only read, and only on this file or topic (default: from all Points)').conflicts(
        ['branch', 'full', 'session', 'worktree', 'cancel'],
      ),
    )
    .addOption(new Option('--full', 'give the whole history, however long').conflicts('budget'))
    .option('--session <id>', 'the Session that continues (default: the calling one)')
    .addOption(
      new Option('--worktree <dir>', "continue in a new Git worktree, with the Point's files and Savepoint").conflicts([
        'peek',
        'session',
      ]),
    )
    .addOption(
      new Option('--cancel', 'drop what waits for the next Session here').conflicts([
        'branch',
        'peek',
        'session',
        'worktree',
      ]),
    )
    .action(async (points: string[], options: Options, command: Command) => {
      if (options.cancel && points.length > 0) command.error('error: --cancel takes no Points');
      if ((options.latest || options.gitBranch !== undefined) && points.length > 0)
        command.error('error: --latest and --git-branch take no Points');
      const repo = await repoOf(command);
      if (options.cancel) {
        respond(command, { cancelled: await cancelResume(repo) }, ({ cancelled }) =>
          cancelled ? 'The next Session here starts afresh.' : 'Nothing was waiting for the next Session here.',
        );
        return;
      }
      if (options.in !== undefined) return continueIn(command, repo, options.in, { ...options, points });
      if (options.about !== undefined) return printAbout(command, repo, options.about, points);
      if (options.worktree !== undefined) {
        const { resumeInWorktree } = await import('../../core/workflows/resume-worktree');
        const resumed = await resumeInWorktree(repo, options.worktree, { ...options, points });
        await printHistory(command, repo, resumed);
        // Last, or the history would push it off the screen.
        warn(describeWorktree(resumed, resumed.worktree).join('\n'));
        return;
      }
      const resumed = await resume(repo, { ...options, points, withLoose: !wantsJson(command) });
      // Beside the result, so that the budget is all the history's.
      if (!options.peek && (resumed.bound !== 'nobody' || resumed.readOnly !== undefined))
        warn(describeResumed(resumed, '--branch NAME'));
      if (resumed.readOnly !== undefined) warn(sandboxHint('resume'));
      await printHistory(command, repo, resumed);
    });
}

async function continueIn(command: Command, here: Repo, agent: string, options: Options): Promise<void> {
  const { launchFor, prepareContinuation, programWords, requireProgram } = await import('../../core/workflows/launch');
  requireProgram(agent);
  let [repo, launch] = [here, undefined as Awaited<ReturnType<typeof prepareContinuation>> | undefined];
  if (options.worktree !== undefined) {
    const { resumeInWorktree } = await import('../../core/workflows/resume-worktree');
    const resumed = await resumeInWorktree(here, options.worktree, options);
    repo = await openRepo(resumed.worktree.path);
    launch = { ...(await launchFor(repo, agent, resumed)), resumed };
  }
  const { prompt, file, damaged, resumed } = launch ?? (await prepareContinuation(repo, agent, options));
  damaged.forEach(warn);
  warn(`Starting ${agentName(agent)} in ${repo.root}, briefed on the work so far.`);
  forgetCaller();
  try {
    // With --json, standard output belongs to the one JSON value.
    process.exitCode = await execute(
      fromPath(programWords(agent, prompt)),
      repo.root,
      wantsJson(command) ? process.stderr : process.stdout,
    );
  } finally {
    await rm(file, { force: true });
  }
  respond(command, { agent, tips: resumed.tips, branch: resumed.branch, exitCode: process.exitCode }, () => '');
}

async function printHistory(command: Command, repo: Repo, resumed: Resumed): Promise<void> {
  const { full, budget, gitBranch } = command.opts<Options>();
  const { tips, reading } = resumed;
  if (wantsJson(command)) await print(json(resumed, streamHistory(repo, tips, reading?.only)));
  else if (tips.length === 0)
    warn(
      withAdvice({
        message:
          gitBranch === undefined
            ? noPoints(resumed.branch ?? undefined)
            : `No Session is known to have worked on ${gitBranch}.`,
        next: await fetchAdvice(repo),
      }),
    );
  else if (full) await print(streamWholeHistory(repo, tips, reading?.only));
  else {
    const { markdown, damaged } = await writeBriefing(repo, tips, { tokens: budget }, reading);
    damaged.forEach(warn);
    process.stdout.write(markdown);
  }
}

async function printAbout(command: Command, repo: Repo, about: string, names: string[]): Promise<void> {
  const resumed = await resume(repo, { points: names, peek: true });
  const tips = names.length > 0 ? resumed.tips : undefined;
  const { markdown, points } = await writeBriefingAbout(repo, about, { tokens: command.opts<Options>().budget }, tips);
  if (wantsJson(command)) await print(json(resumed, points));
  else if (markdown === '')
    warn(withAdvice({ message: 'No turn or note is on that subject.', next: await fetchAdvice(repo) }));
  else process.stdout.write(markdown);
}

async function* json(
  resumed: Resumed,
  points: AsyncIterable<PointWithEvents> | PointWithEvents[],
): AsyncGenerator<string> {
  let separator = '';
  yield `${printable(JSON.stringify({ ...resumed, reading: undefined })).slice(0, -1)},"points":[`;
  for await (const { id, parents, kind, title, createdAt, damage, events } of points) {
    if (damage !== undefined) warn(damage);
    yield `${separator}\n${printable(JSON.stringify({ id, parents, kind, title, createdAt, damage, events }))}`;
    separator = ',';
  }
  yield '\n]}\n';
}

/** Writes no faster than the reader reads, and stops when it leaves. */
async function print(pieces: AsyncIterable<string>): Promise<void> {
  try {
    await pipeline(pieces, process.stdout, { end: false });
  } catch (error) {
    if (!hasCode(error, 'EPIPE')) throw error;
  }
}
