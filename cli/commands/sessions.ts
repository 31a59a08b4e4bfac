import { Option, type Command } from 'commander';
import { CairnError } from '../../core/platform/errors';
import { oneLine, timeAgo } from '../../core/platform/text';
import { stash } from '../../core/recording/stash';
import { listSessions, type ListedSession } from '../../core/recording/unsaved';
import { repoOf, wholeNumber } from '../input';
import { progressLine, respond, table, wantsJson, warn } from '../output';
import { describeStashed, stashedWarnings } from '../reports/saving';

const PAGE = 20;

export function addSessionsCommand(program: Command): void {
  program
    .command('sessions')
    .description("list the agents' Sessions in this worktree, newest first")
    .option('-n, --limit <count>', `list at most this many (default: ${PAGE}, and with --json all)`, wholeNumber)
    .action(async (options: { limit?: number }, command: Command) => {
      const { limit = wantsJson(command) ? undefined : PAGE } = options;
      const { sessions, warnings, more } = await listSessions(await repoOf(command), { limit });
      for (const warning of warnings) warn(warning);
      respond(command, sessions, () =>
        sessions.length === 0 ? 'No Sessions in this worktree.' : table(sessions.map(row)),
      );
      if (more) warn('There may be older ones. Add a higher --limit to see them.');
    });
}

function row({ agent, id, updatedAt, unsavedEvents, title }: ListedSession): string[] {
  const state = unsavedEvents === 0 ? 'nothing new' : `${unsavedEvents} unsaved`;
  return [agent, oneLine(id), timeAgo(updatedAt), state, oneLine(title, 60)];
}

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description("store every agent's past Sessions of this repository, one Point a turn")
    .option('--since <date>', 'only the Sessions that were at work since then, as in 2026-01-31', date)
    .option('--dry-run', 'only count')
    .action(async (options: { since?: number; dryRun?: boolean }, command: Command) => {
      const { describeImported, importSessions } = await import('../../core/recording/import');
      const onProgress = progressLine(options.dryRun ? 'Reading Sessions' : 'Importing Sessions');
      const imported = await importSessions(await repoOf(command), { ...options, onProgress });
      const { warnings, ...counts } = imported;
      warnings.forEach(warn);
      respond(command, counts, () => [
        describeImported(imported, options.dryRun),
        ...(counts.points > 0 && !options.dryRun ? ['Try `cairn search WORDS`, or `cairn why FILE:LINE`.'] : []),
      ]);
    });
}

/** A day alone begins at midnight here. */
function date(value: string): number {
  const [, day, time = 'T00:00'] = /^(\d{4}-\d\d-\d\d)([T ].+)?$/.exec(value) ?? [];
  const parsed = Date.parse(`${day ?? ''}${time}`);
  // JavaScript takes the 30th of February for a day in March.
  if (!Number.isNaN(parsed) && new Date(day ?? '').toJSON().startsWith(day ?? '')) return parsed;
  throw new CairnError('invalid-argument', `"${value}" is not a date.`, {
    hint: 'Write it as 2026-01-31, or 2026-01-31T14:00.',
  });
}

interface Flags {
  session?: string;
  sessionFile?: string;
  branch?: string;
  message?: string;
}

export function addStashCommand(program: Command): void {
  program
    .command('stash')
    .description("save a Session's new events as a Point")
    .option('--session <id>', 'the Session (default: the calling one, else the newest here)')
    .addOption(new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts('session'))
    .option('--branch <name>', 'put the Session on this branch')
    .option('-m, --message <title>', "the Point's title (default: the first new prompt)")
    .action(async ({ message, ...flags }: Flags, command: Command) => {
      const saved = await stash(await repoOf(command), { ...flags, title: message });
      stashedWarnings(saved).forEach(warn);
      respond(command, saved, describeStashed);
    });
}
