import { randomBytes } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { installCommand } from '../agents/profile';
import { agentName, profileOf } from '../agents/profiles';
import type { Agent } from '../agents/session';
import { RESUME_OPENING } from '../agents/wording';
import { quote } from '../briefing/markdown';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { ifExists, writeAtomic } from '../platform/files';
import { findPrograms, searchFolders } from '../platform/programs';
import { resolvePoint } from '../points/names';
import { chooseSession } from '../recording/choose';
import { importSession } from '../recording/import';
import { openSavepoint, savepointFor, type ChosenSavepoint } from '../savepoints/choose';
import { SAVEPOINT_FOLDER } from '../savepoints/format/fields';
import { defaultSavepointPath, prepareFolder, refuseLink } from '../savepoints/location';
import { renderReport } from '../savepoints/report';
import { handoffText } from '../savepoints/text';
import { loadChosen } from '../savepoints/verify';
import { agentStatuses } from '../setup/connections';
import { writeBriefing } from './briefing';
import { fetchAdvice } from './log';
import { resume, type Resumed, type ResumeRequest } from './resume';

export interface LaunchRequest {
  points: string[];
  /** How to read them, where nobody named them. */
  reading?: Resumed['reading'];
  /** The path of a Savepoint to hand over as well. */
  savepoint?: string;
  /** Whether the agent runs Cairn's start hook. */
  connected: boolean;
}

export interface Launch {
  /** Cairn's own words. What the Points say is only ever in `file`. */
  prompt: string;
  file: string;
  damaged: string[];
}

/** Inside the worktree, because agents ask before they read anywhere else. */
const FOLDER = `${SAVEPOINT_FOLDER}/briefings`;
const KEPT_MS = 60 * 60_000;
const REPORT_LIMIT = 20_000;

/** Writes the briefing for an agent that is about to start, and words its first prompt. */
export async function prepareLaunch(repo: Repo, request: LaunchRequest): Promise<Launch> {
  const { savepoint, connected } = request;
  const tips = await Promise.all(request.points.map((id) => resolvePoint(repo, id)));
  const { markdown, damaged } = await writeBriefing(repo, tips, undefined, request.reading);
  const name = `${FOLDER}/${randomBytes(4).toString('hex')}.md`;
  const file = join(repo.root, name);
  const chosen = savepoint === undefined ? undefined : await savepointFor(repo, savepoint);
  const text = [...(chosen ? await savepointParts(repo, chosen) : []), markdown].join('\n');
  await prepareBriefings(join(repo.root, FOLDER), file);
  await writeAtomic(file, text, 0o600);

  // The hook hands over Points, and knows of no Savepoint but the worktree's own.
  const hooked = connected && tips.length > 0 && (savepoint === undefined || savepoint === defaultSavepointPath(repo));
  const read = `read ${name}, from the shell if your file tool skips ignored files.`;
  const prompt = [
    RESUME_OPENING,
    // An agent skips hooks that its user has not approved, and says nothing.
    hooked ? `Cairn has given you a briefing. If you see none, ${read}` : `For the briefing, ${read}`,
    ...(hooked && chosen && chosen.heldBy === undefined ? [`Read ${SAVEPOINT_FOLDER}/SAVEPOINT.md too.`] : []),
    'Say where the work stands and what you would do next, then wait for me.',
  ].join(' ');
  return { prompt, file, damaged };
}

/**
 * Readies the next Session here to go on with this Git branch's work, or with what `request` names. The latest Session
 * may be one that no hook recorded, so its turns are stored first.
 */
export async function prepareContinuation(
  repo: Repo,
  agent: Agent,
  request: ResumeRequest & { workspaceStorage?: string[] } = {},
): Promise<Launch & { resumed: Resumed }> {
  const isNamed = Boolean(request.points?.length) || request.gitBranch !== undefined;
  const latest = isNamed
    ? undefined
    : await chooseSession(repo, { newest: true, workspaceStorage: request.workspaceStorage });
  if (latest && latest.otherBranch === undefined) await importSession(repo, latest.session);

  const asked = { ...request, withLoose: true, forNext: true };
  const { tips } = await resume(repo, { ...asked, peek: true });
  const savepoint =
    tips.length === 0 && !isNamed && (await openSavepoint(repo)) ? defaultSavepointPath(repo) : undefined;
  if (tips.length === 0 && savepoint === undefined) {
    throw new CairnError(
      'nothing-to-resume',
      `No work is recorded on ${request.gitBranch ?? 'this Git branch'}, so there is nothing to continue.`,
      {
        next: [{ action: 'import', lead: 'For past Sessions' }, ...(await fetchAdvice(repo))],
      },
    );
  }
  const resumed = await resume(repo, { ...asked, peek: tips.length === 0 });
  return { ...(await launchFor(repo, agent, resumed, savepoint)), resumed };
}

/** For what has been resumed already. */
export async function launchFor(
  repo: Repo,
  agent: Agent,
  { tips, reading }: Resumed,
  savepoint?: string,
): Promise<Launch> {
  const connected = (await launchableAgents(repo)).some((each) => each.agent === agent && each.connected);
  return prepareLaunch(repo, { points: tips, reading, savepoint, connected });
}

async function savepointParts(repo: Repo, chosen: ChosenSavepoint): Promise<string[]> {
  const [handoff, report] = [handoffText(chosen.document), await loadChosen(repo, chosen)];
  return [handoff, `# The Savepoint, checked against the files now\n\n${quote(renderReport(report), REPORT_LIMIT)}\n`];
}

async function prepareBriefings(folder: string, file: string): Promise<void> {
  refuseLink(folder);
  await prepareFolder(file);
  // Some people track their Savepoint, and a conversation must not be committed with it.
  await writeAtomic(join(folder, '.gitignore'), '*\n');
  for (const name of (await readdir(folder)).filter((each) => /^[0-9a-f]{8}\.md$/.test(each))) {
    const written = (await ifExists(stat(join(folder, name))))?.mtimeMs ?? Infinity;
    if (Date.now() - written > KEPT_MS) await rm(join(folder, name), { force: true });
  }
}

/** A line that means the same to POSIX shells, fish, PowerShell and cmd, since it holds nothing that any of them expands. */
export function commandLine(agent: Agent, prompt: string): string {
  if (!/^[A-Za-z][\w .,/]*$/.test(prompt)) {
    throw new CairnError('unsafe-prompt', 'An opening prompt may hold only plain words.');
  }
  return programWords(agent, `"${prompt}"`).join(' ');
}

/** The program that starts an agent on a prompt, and its arguments. */
export function programWords(agent: Agent, prompt: string): string[] {
  const program = profileOf(agent)?.program;
  if (!program) throw new CairnError('no-program', `${agentName(agent)} cannot be started in a terminal.`);
  return [program.name, program.promptFlag ?? [], prompt].flat();
}

/** Refuses an agent that a shell here would not find. */
export function requireProgram(agent: Agent): void {
  const program = profileOf(agent)?.program;
  if (!program || isOnPath(program.name)) return;
  throw new CairnError(
    'agent-not-found',
    `${agentName(agent)} does not seem to be installed: there is no "${program.name}" on the PATH.`,
    {
      hint: `\`${installCommand(program)}\` installs it.`,
    },
  );
}

/** Whether a shell with this PATH would find a program. */
export const isOnPath = (program: string, path?: string): boolean =>
  findPrograms(program, searchFolders(path)).length > 0;

/** The agents that start in a terminal. */
export async function launchableAgents(repo: Repo, path?: string) {
  return (await agentStatuses(repo)).flatMap(({ agent, connected, problem }) => {
    const program = profileOf(agent)?.program;
    if (!program) return [];
    return { agent, connected: connected && problem === null, found: isOnPath(program.name, path), program };
  });
}
