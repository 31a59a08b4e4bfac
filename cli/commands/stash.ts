import { Option, type Command } from 'commander';
import { plural, shortId } from '../../core/platform/text';
import { describeSession } from '../../core/points/saving/save-session';
import { stash, type Stashed } from '../../core/points/saving/stash';
import { repoOf } from '../input';
import { respond, warn } from '../output';

interface Flags {
  session?: string;
  sessionFile?: string;
  branch?: string;
  message?: string;
}

export function register(program: Command): void {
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

export function stashedWarnings({ session, warnings }: Stashed): string[] {
  if (session.foundBy !== 'newest') return warnings;
  return [`Took the newest Session here: ${describeSession(session)}, "${session.title}".`, ...warnings];
}

export function describeStashed({ id, branch, events, redactions, session }: Stashed): string[] {
  if (id === null) return [`Nothing new to save in ${describeSession(session)}.`];
  const what = events === 0 ? 'the earlier turns' : plural(events, 'event');
  const where = branch === null ? ', detached' : ` on ${branch}`;
  return [
    `Saved ${what} of ${describeSession(session)} as Point ${shortId(id)}${where}.`,
    ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
  ];
}
