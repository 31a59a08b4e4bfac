import { readdirSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { isMissing, isReadOnly } from '../../platform/errors';
import { ifExists } from '../../platform/files';
import { resolveLinks } from '../../platform/paths';
import { followFile, isInWorktree, listFolder, peek, readHead, readTail } from '../files';
import { asId, asRecord, asString, type JsonRecord } from '../json';
import { subagentFiles } from '../parsing';
import type { Transcripts } from '../profile';
import { titleFrom } from '../session';
import { BOOKKEEPING, claudeParser, userParts } from './parser';

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** Past this length Claude Code cuts a project folder's name and adds a hash. */
const MAX_FOLDER_NAME = 200;
/** The harness's own side conversations are logged like subagents, and copy the main one. */
const SUBAGENT_FILE = /^agent-(?!acompact|aprompt_suggestion|aside_question)([\w-]+)\.jsonl$/;

export const transcriptsIn = (projects: string): Transcripts => ({
  recognizes: (head) => head.some(isClaudeRecord),
  owns: (path) => dirname(dirname(path)) === projects,

  async describe(path, head) {
    const first = head.find(({ type }) => type === 'user' || type === 'assistant');
    const name = basename(path, '.jsonl');
    if (first?.isSidechain === true && (first.agentId !== undefined || name.startsWith('agent-'))) return undefined;
    const field = (key: string) => head.map((record) => asString(record[key])).find(Boolean);
    const id = UUID.test(name) ? name : (asId(field('sessionId')) ?? name);
    const ends = [...head, ...(await readTail(path))].reverse();
    const latest = (key: string) => ends.map((record) => asString(record[key])).find(Boolean);
    // A copied record names the Session it came from; of several, the last is the nearest.
    const forkedFrom = ends
      .flatMap((record) => [
        asRecord(record.forkedFrom).sessionId,
        record.requestSessionId,
        record.uuid && record.sessionId,
      ])
      .map(asId)
      .find((other) => other !== undefined && other !== id && UUID.test(name));
    const title = latest('customTitle') ?? latest('aiTitle') ?? firstPrompt(head);
    return {
      id,
      cwd: field('cwd'),
      gitBranch: latest('gitBranch'),
      title: titleFrom(title),
      version: latest('version'),
      forkedFrom,
    };
  },

  async locate({ root }) {
    const encode = (path: string) =>
      path
        .replace(/[^A-Za-z0-9]/g, '-')
        .slice(0, MAX_FOLDER_NAME)
        .toLowerCase();
    const prefixes = [root, resolveLinks(root)].map(encode);
    const found: string[] = [];
    for (const folder of await listFolder(projects)) {
      const isNamed = prefixes.some((prefix) => basename(folder).toLowerCase().startsWith(prefix));
      if (isNamed || (await isLinkedProject(folder, root))) found.push(...(await sessionFiles(folder)));
    }
    return found;
  },

  async *read({ path }, position, tally) {
    const known = asRecord(position);
    const files = await subagentsIn(join(dirname(path), basename(path, '.jsonl'), 'subagents'));
    // Those that still run have not reported back, so only their files tell of them.
    const started = Object.fromEntries([...files.keys()].map((id) => [id, null]));
    const open = (id: string) => {
      // Claude Code 2.0 kept these beside the Session's own file.
      const file = files.get(id) ?? join(dirname(path), `agent-${id}.jsonl`);
      return Promise.resolve({ path: file, name: id, parse: claudeParser(id) });
    };
    const subagents = subagentFiles({ ...started, ...asRecord(known.subagents) }, open, tally);
    const main = yield* subagents.weave(followFile(path, known.main, claudeParser(), tally));
    return { main, subagents: yield* subagents.finish() };
  },
});

function isClaudeRecord(record: JsonRecord): boolean {
  if ('role' in record) return false;
  if (record.type === 'summary') return 'leafUuid' in record;
  if (record.type === 'file-history-snapshot') return true;
  if (typeof record.uuid === 'string' && ('parentUuid' in record || 'sessionId' in record)) return true;
  if ((record.type === 'user' || record.type === 'assistant') && 'sessionId' in record) return 'message' in record;
  return 'sessionId' in record && (BOOKKEEPING.has(record.type) || ('cwd' in record && 'version' in record));
}

function firstPrompt(head: JsonRecord[]): string {
  const parts = head.filter(({ type, isSidechain }) => type === 'user' && isSidechain !== true).flatMap(userParts);
  const prompts = parts.filter(({ role }) => role === 'user').map(({ text }) => text);
  // A bare command, such as /clear, says little about the work.
  return prompts.find((text) => !/^\/\S+$/.test(text)) ?? prompts[0] ?? '';
}

const isSessionFile = (name: string) => name.endsWith('.jsonl') && !name.startsWith('agent-');

async function sessionFiles(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? []).filter(isSessionFile).map((name) => folder + sep + name);
}

/** A project that was opened through a symbolic link is filed under the link's name. */
async function isLinkedProject(folder: string, root: string): Promise<boolean> {
  const hasFolder = (record: JsonRecord) => typeof record.cwd === 'string';
  try {
    for (const name of readdirSync(folder).filter(isSessionFile)) {
      const path = join(folder, name);
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
      // Every other project is asked, so this is quick where the first few lines tell.
      const cwd = asString((peek(path).find(hasFolder) ?? (await readHead(path, hasFolder)).find(hasFolder))?.cwd);
      if (cwd !== undefined) return isInWorktree(root, cwd);
    }
  } catch (error) {
    // Another project's folder may be closed to this user.
    if (!isReadOnly(error) && !isMissing(error)) throw error;
  }
  return false;
}

/** By subagent id. A workflow's subagents lie in folders of their own. */
async function subagentsIn(folder: string, depth = 0): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const path of await listFolder(folder)) {
    const name = basename(path);
    const id = SUBAGENT_FILE.exec(name)?.[1];
    if (id !== undefined) files.set(id, path);
    else if (depth < 2 && !name.includes('.') && name !== 'model-calls')
      for (const [inner, file] of await subagentsIn(path, depth + 1)) files.set(inner, file);
  }
  return files;
}
