import { CairnError, hasCode } from '../platform/errors';
import { plural } from '../platform/text';
import { mindingLocks } from './locks';
import { runPorcelain, type PorcelainOptions } from './porcelain';
import { numberSetting, type Repo } from './repo';
import { git, GitError, gitFailure, LOCK_WAITS, withoutHooks } from './run';

export interface Connection {
  signal?: AbortSignal;
  /** Someone is at a terminal: Git may ask them for a password, and they can interrupt it. */
  terminal?: boolean;
}

/** What one of a remote's push URLs holds. */
export interface Destination {
  /** Without credentials. */
  url: string;
  refs: Map<string, string>;
}

export type PushOutcome = { status: 'pushed' } | { status: 'behind' | 'refused' | 'stopped'; words: string };

const TIMEOUT_SETTING = 'cairn.remoteTimeout';
const DEFAULT_TIMEOUT_SECONDS = 60;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The remotes whose names are safe as an argument, in a refspec and in a `-c` setting. */
export async function listRemotes(repo: Repo): Promise<string[]> {
  return (await git(repo, ['remote'])).split('\n').filter((name) => /^(?!-)[^\s=:*]+$/.test(name));
}

/** Text, such as a URL or Git's messages, less the user, password and query of each URL in it. */
export const withoutCredentials = (text: string): string =>
  text.replace(/(:\/\/)[^\s/]*@/g, '$1').replace(/(:\/\/[^\s?']*)\?[^\s']*/g, '$1');

/** Asks each place that a push to `remote` reaches for its refs below `prefix`. */
export async function askDestinations(
  repo: Repo,
  remote: string,
  prefix: string,
  connection: Connection,
): Promise<Destination[]> {
  const fetchUrl = await git(repo, ['remote', 'get-url', '--', remote]);
  const pushUrls = await git(repo, ['remote', 'get-url', '--push', '--all', '--', remote]);
  const destinations: Destination[] = [];
  for (const url of pushUrls.split('\n')) {
    // By name, the remote's other settings apply too, such as its proxy.
    const args = ['ls-remote', '--refs', '--', url === fetchUrl ? remote : url, `${prefix}*`];
    const { code, stdout, stderr } = await talk(repo, remote, args, connection);
    if (code !== 0) throw unreachable(remote, stderr);
    const refs = [...stdout.matchAll(/^([0-9a-f]+)\t(\S+)$/gm)].map(([, id = '', ref = '']) => [ref, id] as const);
    destinations.push({ url: withoutCredentials(url), refs: new Map(refs.filter(([ref]) => ref.startsWith(prefix))) });
  }
  return destinations;
}

/** Moves the remote's refs forward to these ids, and sends nothing else whatever Git's settings ask for. */
export async function pushRefs(
  repo: Repo,
  remote: string,
  refs: Record<string, string>,
  { verify = true, ...connection }: Connection & { verify?: boolean },
): Promise<PushOutcome> {
  const refspecs = Object.entries(refs).map(([ref, id]) => `${id}:${ref}`);
  const flags = ['--porcelain', '--progress', '--no-follow-tags', '--recurse-submodules=no'];
  const args = ['push', ...flags, ...(verify ? [] : ['--no-verify']), '--', remote, ...refspecs];
  const { code, stdout, stderr } = await talk(repo, remote, args, connection, {
    config: { [`remote.${remote}.mirror`]: 'false' },
  });
  if (code === 0) return { status: 'pushed' };
  const summary = /^!\t\S+\t(.*)$/m.exec(stdout)?.[1];
  // A hook may explain itself on either stream.
  const words = ownWords([stdout.replace(/^(To .*|Done|.\t\S+\t.*)$/gm, ''), stderr, summary ?? ''].join('\n'));
  if (summary === undefined) return { status: 'stopped', words };
  const lostRace = /but expected|reference already exists|incorrect old value/.test(words);
  return { status: summary.startsWith('[rejected]') || lostRace ? 'behind' : 'refused', words };
}

const FETCH = [
  'fetch',
  '--no-tags',
  '--no-prune-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
  '--progress',
];

/** Git reports progress only on a pack that it keeps, and without that a long download would count as silence. */
const fetchSettings = (repo: Repo) => ({ ...withoutHooks(repo), 'fetch.unpackLimit': '1' });

/** Downloads objects into a partial clone, as Git itself would. If the remote lacks one, none comes. */
export async function fetchById(repo: Repo, remote: string, ids: string[], connection: Connection): Promise<void> {
  const args = [...FETCH, '--filter=blob:none', '--stdin', '--', remote];
  // Told which commits are here, the remote would take their files to be here too.
  const config = { ...fetchSettings(repo), 'fetch.negotiationAlgorithm': 'noop' };
  const { code, stderr } = await talk(repo, remote, args, connection, { config, input: `${ids.join('\n')}\n` });
  if (code !== 0 && !/not our ref|unadvertised object/.test(stderr)) throw unreachable(remote, stderr);
}

/** Makes the local refs below each value of `prefixes` a copy of the remote's below its key, and changes nothing else. */
export async function fetchRefs(repo: Repo, remote: string, prefixes: Record<string, string>, connection: Connection) {
  const refspecs = Object.entries(prefixes).map(([from, to]) => `+${from}*:${to}*`);
  // A partial clone's filter would leave out what the Points hold. But without any, Git checks that each file of a new
  // tree is here or in a tree that is, which a treeless clone fails. That one gets a filter that lets everything through.
  const treeless = repo.config[`remote.${remote}.partialclonefilter`]?.includes('tree:');
  const args = [
    ...FETCH,
    treeless ? '--filter=blob:limit=1g' : '--no-filter',
    '--refmap=',
    '--prune',
    '--',
    remote,
    ...refspecs,
  ];
  const config = { ...fetchSettings(repo), ...LOCK_WAITS, 'core.logAllRefUpdates': 'false' };
  const fetch = async () => {
    const { code, stderr } = await talk(repo, remote, args, connection, { config });
    if (code !== 0) throw gitFailure(args, stderr);
  };
  try {
    await mindingLocks(repo, fetch);
  } catch (error) {
    throw error instanceof GitError ? unreachable(remote, error.stderr) : error;
  }
}

async function talk(
  repo: Repo,
  remote: string,
  args: string[],
  { signal, terminal = false }: Connection,
  { config, input }: Pick<PorcelainOptions, 'config' | 'input'> = {},
) {
  // Waiting for a password looks just like a remote that hangs, so at a terminal only the user's own limit applies.
  const seconds = numberSetting(repo, TIMEOUT_SETTING, terminal ? 0 : DEFAULT_TIMEOUT_SECONDS);
  // Failures are recognised by their English text. Unlike LC_ALL, this leaves a hook its encoding.
  const env = { LANGUAGE: 'en', ...(!terminal && { GIT_TERMINAL_PROMPT: '0' }) };
  try {
    return await runPorcelain(repo, args, {
      env,
      input,
      config: { ...(seconds > 0 && stalledTransfer(seconds)), ...config },
      signal,
      silenceMs: Math.min(seconds * 1000, LONGEST_TIMER_MS),
    });
  } catch (cause) {
    if (!hasCode(cause, 'timed-out')) throw cause;
    throw new CairnError('remote-timeout', `${remote} was silent for ${plural(seconds, 'second')}, so Cairn gave up.`, {
      hint: `Check the connection and try again. To wait longer: git config ${TIMEOUT_SETTING} SECONDS`,
      cause,
    });
  }
}

/** Git's HTTP helper outlives a Git that was stopped, and would hold the connection for ever. This ends it soon after. */
const stalledTransfer = (seconds: number) => ({
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': `${Math.min(Math.ceil(seconds) + 2, LONGEST_TIMER_MS)}`,
});

/** Advice for a remote that wants a password, if what Git said is about that. */
export function passwordHint(words: string): string | undefined {
  if (/Authentication failed for/.test(words))
    return 'The remote refused the user name or password. Correct it, then try again.';
  return /could not read (Username|Password) for|unable to get password from user/.test(words)
    ? 'The remote wants a password, and Git had no way to ask for one. Set up a Git credential helper, then try again.'
    : undefined;
}

function unreachable(remote: string, stderr: string): CairnError {
  return new CairnError('remote-failed', `Git could not read from ${remote}:\n${ownWords(stderr)}`, {
    hint: passwordHint(stderr) ?? 'Check the connection and your access to this remote, then try again.',
  });
}

const NOISE =
  /^(remote: ?)?($|hint:|Total \d|Delta compression|(Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects:|Resolving deltas:|error: failed to push some refs)/;

/** What Git, a hook or the server said, without progress and Git's advice about project branches. */
function ownWords(output: string): string {
  const lines = output.split(/[\r\n]/).map((line) => line.trimEnd());
  return withoutCredentials(lines.filter((line) => !NOISE.test(line)).join('\n'));
}
