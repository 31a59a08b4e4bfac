import type { SessionEvent } from '../../core/agents/session';
import { importCommits, Mode } from '../../core/git/fast-import';
import type { Repo } from '../../core/git/repo';
import type { Manifest } from '../../core/points/manifest';
import { branchRef } from '../../core/points/refs';

export interface PointSketch {
  /** Positions of earlier sketches. By default, the one before. */
  parents?: number[];
  /** A branch to leave at this Point. */
  branch?: string;
  events?: Omit<SessionEvent, 'id'>[] | SessionEvent[];
  /** Minutes after the history's start. By default, its position. */
  minute?: number;
  manifest?: Partial<Manifest>;
  /** Replaces files of the Point's tree. */
  files?: Record<string, string | Buffer>;
}

const START = Date.UTC(2025, 0, 6, 9);

/**
 * Writes a history with one Git process, and returns its ids. `master` ends at the last Point unless a sketch names it.
 * The commits have parents, but the manifests list none: their ids are not known in advance.
 */
export async function writeHistory(repo: Repo, sketches: PointSketch[], options = { master: true }) {
  const master = !options.master || sketches.some(({ branch }) => branch === 'master') ? -1 : sketches.length - 1;
  const commits = sketches.map((sketch, at) => {
    const time = new Date(START + (sketch.minute ?? at) * 60_000);
    const events = sketch.events ?? turn(at);
    const branch = sketch.branch ?? (at === master ? 'master' : undefined);
    const manifest = {
      format: 1,
      kind: 'stash',
      title: `Turn ${at}`,
      createdAt: time.toISOString(),
      parents: [],
      resumedFrom: [],
      branch: branch ?? 'master',
      source: { agent: 'claude', session: `session-${Math.floor(at / 50)}` },
      git: {},
      events: events.length,
      ...sketch.manifest,
    };
    const files = {
      'manifest.json': JSON.stringify(manifest, null, 2),
      'session.jsonl': events.map((event, line) => `${JSON.stringify({ id: `${at}-${line}`, ...event })}\n`).join(''),
      ...sketch.files,
    };
    return {
      author: { name: 'Test', email: 'test@example.invalid' },
      time,
      message: `${manifest.title}\n`,
      parents: sketch.parents ?? (at > 0 ? [at - 1] : []),
      edits: Object.entries(files).map(([path, text]) => ({ path, mode: Mode.file, read: () => Buffer.from(text) })),
      ref: branch && branchRef(branch),
    };
  });
  return (await importCommits(repo, commits)).map(({ id }) => id);
}

export const prompt = (text: string) => ({ role: 'user', type: 'message', text }) as const;

export const reply = (text: string) => ({ role: 'assistant', type: 'message', text }) as const;

/** A shell command and its result. */
export const ran = (command: string, exitCode: number | undefined, output = '') =>
  [
    { role: 'assistant', type: 'tool_call', text: command, tool: { name: 'Bash', callId: command, command } },
    { role: 'tool', type: 'tool_result', text: output, tool: { name: 'Bash', callId: command, command, exitCode } },
  ] as const;

/** A call of another tool, without its result. */
export const called = (name: string, tool = {}, text = '') =>
  [{ role: 'assistant', type: 'tool_call', text, tool: { name, ...tool } }] as const;

export const edited = (path: string) => called('Edit', { paths: [path], edits: true });

/** An ordinary turn of about 2 KB. */
export const turn = (number: number) => [
  prompt(`Round the totals of report ${number} to whole cents.`),
  ...ran(`npm test -- report-${number}`, 0, `ok ${number} - adds up the rows of a report\n`.repeat(40)),
  reply(`Report ${number} now rounds each total once, at the end.`),
];
