import type { SessionEvent } from '../agents/session';
import { parseShellLine, programName } from '../platform/shell';

// What a turn's calls can have done to the files, and when.

/** `brings` only puts in place what Git has, which is nobody's new work. */
type Effect = 'reads' | 'brings' | 'writes';

const READERS =
  /^(?:cd|pushd|popd|export|pwd|ls|cat|head|tail|wc|grep|rg|tree|diff|echo|sort|nl|stat|file|true|sleep|which)$/;
const GIT_READS = /^(?:status|log|diff|show|blame|grep|fetch|branch|rev-parse|remote|add|push)$/;
const GIT_BRINGS = /^(?:pull|checkout|switch|restore|merge|rebase|reset|stash|cherry-pick)$/;
/** A tool that is neither a shell nor an editor, such as an MCP server's, may write too, unless its name says otherwise. */
const HARMLESS_TOOL =
  /read|view|search|find|grep|glob|list|^ls$|fetch|web|ask|question|plan|todo|task|agent|skill|think|intent|cairn/i;

/** A Git command's words from its verb on. */
function gitWords(words: string[]): string[] | undefined {
  if (programName(words[0]) !== 'git') return undefined;
  let verb = 1;
  while (words[verb]?.startsWith('-')) verb += /^-[cC]$/.test(words[verb] ?? '') ? 2 : 1;
  return words.slice(verb);
}

/** As in `sed -n 1,80p a.js`, which is how some agents read a file. */
const printsLines = ([program, flag, script = '', ...files]: string[]) =>
  program === 'sed' && flag === '-n' && /^[\d,$p; ]+$/.test(script) && !files.some((word) => word.startsWith('-'));

function effectOfStep({ words, outputs }: { words: string[]; outputs: string[] }): Effect {
  if (outputs.some((file) => file !== '/dev/null')) return 'writes';
  if (words.join(' ').startsWith('gh pr checkout')) return 'brings';
  const [verb] = gitWords(words) ?? [];
  if (verb === undefined) return READERS.test(programName(words[0])) || printsLines(words) ? 'reads' : 'writes';
  return GIT_READS.test(verb) ? 'reads' : GIT_BRINGS.test(verb) ? 'brings' : 'writes';
}

/** Whether a part of this command that can write names a file, in whatever folder. */
export function writesByName(command: string, name: string): boolean {
  if (!command.includes(name)) return false;
  const steps = parseShellLine(command);
  // A pipe or a document can hand the name to the part that writes.
  const texts =
    steps && !/<<|\bxargs\b/.test(command)
      ? steps
          .filter((step) => effectOfStep(step) === 'writes' && gitWords(step.words)?.[0] !== 'commit')
          .flatMap(({ words, outputs }) => [...words, ...outputs])
      : [command];
  const whole = new RegExp(`(?<![\\w.-])${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w-])`);
  return texts.some((text) => whole.test(text));
}

export function effectOf({ type, tool }: SessionEvent): Effect {
  if (type !== 'tool_call' || !tool) return 'reads';
  if (tool.command === undefined) return tool.edits || HARMLESS_TOOL.test(tool.name) ? 'reads' : 'writes';
  const effects = parseShellLine(tool.command)?.map(effectOfStep) ?? ['writes'];
  return effects.includes('writes') ? 'writes' : effects.includes('brings') ? 'brings' : 'reads';
}

/** The revisions from which these commands may have checked out files. */
export function revisionsNamed(turn: SessionEvent[]): string[] {
  const steps = turn.flatMap(({ type, tool }) => (type === 'tool_call' && parseShellLine(tool?.command ?? '')) || []);
  const named = steps.flatMap(({ words }) => {
    const [verb = '', ...rest] = gitWords(words) ?? [];
    if (!/^(?:checkout|restore|show|cherry-pick)$/.test(verb)) return [];
    const [revision] = rest
      .slice(0, rest.includes('--') ? rest.indexOf('--') : undefined)
      .flatMap((word) => /^(?:--source=)?(\w[\w./@{}~^-]*)/.exec(word)?.[1] ?? []);
    return revision ?? [];
  });
  // HEAD holds the turn's own commits too.
  return [...new Set(named)].filter((revision) => revision !== 'HEAD').slice(-10);
}

/** The time during which a call ran. */
export interface Run {
  from: number;
  to: number;
  effect: Effect;
  command: string;
}

/** The file system's clock is coarser than an agent's. */
const SLACK_MS = 100;

/**
 * The calls of a turn between these times that can have changed files. Where the agent dates a call and its result
 * alike, or not at all, the events around them bound it.
 */
export function runsOf(turn: SessionEvent[], began: number, ended: number): Run[] {
  const times = turn
    .map(({ at = '' }) => Date.parse(at))
    .map((at) => (at >= began - 1000 && at <= ended + 1000 ? at : NaN));
  const results = new Map(turn.flatMap(({ type, tool }, at) => (type === 'tool_result' ? [[tool?.callId, at]] : [])));
  // What a turn stashes and brings back may be its own work.
  const stashes = turn.some(({ tool }) => /\bgit stash(?! (?:pop|apply|list|show|drop))/.test(tool?.command ?? ''));
  return turn.flatMap((event, at) => {
    const [effect, command = ''] = [effectOf(event), event.tool?.command];
    if (effect === 'reads') return [];
    const end = results.get(event.tool?.callId);
    let [from = NaN, to = NaN] = [times[at], end === undefined ? ended : times[end]];
    if (!(from < to)) {
      const moment = from || to;
      from = times.slice(0, at).findLast((time) => time < (moment || Infinity)) ?? began;
      to = times.slice(end).find((time) => time > (moment || 0)) ?? ended;
    }
    const isOwnStash = stashes && /\bgit stash (?:pop|apply)/.test(command);
    return { from: from - SLACK_MS, to: to + SLACK_MS, effect: isOwnStash ? 'writes' : effect, command };
  });
}

/** Some file systems keep only whole seconds, or even ones. */
export const covers = ({ from, to }: Run, time: number): boolean =>
  time <= to && time + (time % 1000 === 0 ? 2000 : 0) >= from;
