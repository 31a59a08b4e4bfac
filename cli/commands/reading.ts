import { Option, type Command } from 'commander';
import { NOTE_KINDS, type NoteKind } from '../../core/agents/session';
import type { Repo } from '../../core/git/repo';
import { withAdvice } from '../../core/platform/actions';
import { someOf } from '../../core/platform/text';
import { SEARCH_LIMIT, searchPoints } from '../../core/points/search';
import { fetchAdvice } from '../../core/workflows/log';
import type { Shown } from '../../core/workflows/show';
import { repoOf, wholeNumber } from '../input';
import { respond, warn } from '../output';
import { describeNote, describeNotes, matchRows } from '../reports/points';

export function addShowCommand(program: Command): void {
  program
    .command('show')
    .description('read a Point or one of its events, or the story of a commit')
    .argument('<point>', 'a Point, branch or Session, an address such as 4f2a9c1e:12, or a commit')
    .option('-p, --patch', "print the turn's or the commit's diff after it")
    .action(async (name: string, options: { patch?: boolean }, command: Command) => {
      const repo = await repoOf(command);
      const shown = await (await import('../../core/workflows/show')).show(repo, name);
      const { patch, missing = [] } = options.patch ? await patchOf(repo, shown) : {};
      if (missing.length > 0) warn(`Pruned or never fetched, and so not in the diff: ${someOf(missing)}.`);
      const { markdown, review } = shown;
      const value =
        'point' in shown ? { ...shown.point, markdown: undefined, review } : { commit: shown.commit, ...review };
      respond(command, { ...value, patch }, () => (patch ? `${markdown}\n${patch}` : markdown));
    });
}

async function patchOf(repo: Repo, shown: Shown): Promise<{ patch: string; missing?: string[] }> {
  const { patchOfCommit, patchOfPoint } = await import('../../core/history/patch');
  return 'point' in shown ? patchOfPoint(repo, shown.point) : { patch: await patchOfCommit(repo, shown.commit) };
}

export function addSearchCommand(program: Command): void {
  program
    .command('search')
    .description('find text in the events of all Points, newest first')
    .argument('<text>', 'taken literally, in any case')
    .option('-n, --limit <count>', 'list at most this many', wholeNumber, SEARCH_LIMIT)
    .option('--offset <count>', 'pass over this many first', wholeNumber, 0)
    .action(async (text: string, options: { limit: number; offset: number }, command: Command) => {
      const repo = await repoOf(command);
      const { matches, more, damaged } = await searchPoints(repo, { text, ...options });
      respond(command, matches, matchRows);
      damaged.forEach(warn);
      if (more) warn(`There are more. Add --offset ${options.offset + matches.length} for the next ones.`);
      else if (matches.length === 0) warn(withAdvice({ message: 'Nothing was found.', next: await fetchAdvice(repo) }));
    });
}

interface NoteOptions {
  kind?: NoteKind;
  path?: string[];
  replaces?: string;
  list?: boolean;
}

export function addNoteCommand(program: Command): void {
  program
    .command('note')
    .description('record a decision, a rule, a dead end or a correction, for every later briefing')
    .argument('[address]', 'the event that it is about, as POINT:LINE')
    .argument('[text]', 'what holds, and why')
    .addOption(
      new Option('--kind <kind>', 'by default a correction of the address, else a decision').choices(NOTE_KINDS),
    )
    .option('--path <paths...>', 'the files or folders that it is about')
    .option('--replaces <address>', 'an earlier note, which then no longer stands')
    .addOption(new Option('--list', 'list the notes that stand').conflicts(['kind', 'replaces']))
    .action(
      async (_first: unknown, _second: unknown, { list, path = [], ...options }: NoteOptions, command: Command) => {
        const words = [...command.args];
        if (list && words.length > 0) command.error('error: --list takes no text');
        // Text that follows the paths is taken for one of them.
        if (!list && words.length === 0 && path.length > 1) words.push(...path.splice(-1));
        const [text, address] = words.reverse();
        if (!list && (text === undefined || (address === undefined && /^\S+:\d+$/.test(text))))
          command.error("error: missing required argument 'text'");
        const { addNote, listNotes } = await import('../../core/workflows/notes');
        const repo = await repoOf(command);
        if (text === undefined) respond(command, await listNotes(repo, path), describeNotes);
        else respond(command, await addNote(repo, { ...options, address, text, paths: path }), describeNote);
      },
    );
}
