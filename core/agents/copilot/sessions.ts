import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifExists, lstatIfExists } from '../../platform/files';
import { followFile, isInWorktree, listFolder, readHead, readTail } from '../files';
import { asId, asRecord, asRecords, asString, isRecord, type JsonRecord } from '../json';
import type { Transcripts } from '../profile';
import { titleFrom } from '../session';
import { copilotParser } from './parser';

const dataOf = (records: JsonRecord[], type: string) =>
  records.filter((record) => record.type === type).map(({ data }) => asRecord(data));

/** Copilot CLI's `events.jsonl`, and the log of the same records that VS Code hands to agent hooks. */
export const transcriptsIn = (stateFolder: string): Transcripts => ({
  recognizes: (head) => head.some(isCopilotRecord),
  owns: (path) => dirname(dirname(path)) === stateFolder,

  async describe(path, head) {
    const [start = {}] = dataOf(head, 'session.start');
    const name = basename(path) === 'events.jsonl' ? basename(dirname(path)) : basename(path, '.jsonl');
    const id = asId(start.sessionId) ?? name;
    const forks = dataOf([...head, ...(await readTail(path))], 'session.info').filter(
      (info) => info.infoType === 'fork',
    );
    const origins = forks.map(
      ({ message }) => /^Forked from .*?\(([0-9a-f-]{36})\)/.exec(asString(message) ?? '')?.[1],
    );
    const prompt = dataOf(head, 'user.message').find(({ source }) => source === undefined || source === 'user');
    return {
      id,
      cwd: await recordedFolder(path, head),
      gitBranch: asString(asRecord(start.context).branch),
      title: titleFrom(asString(prompt?.content) ?? ''),
      version: asString(start.copilotVersion),
      forkedFrom: origins.findLast((origin) => origin !== undefined && origin !== id),
    };
  },

  async locate({ root }) {
    const found: string[] = [];
    for (const entry of await listFolder(stateFolder)) {
      // Early versions wrote `<id>.jsonl` in place of a folder.
      const path = entry.endsWith('.jsonl') ? entry : join(entry, 'events.jsonl');
      if (!lstatIfExists(path)?.isFile()) continue;
      // All projects share this folder, so one record decides. The caller reports a file that cannot be read.
      const cwd = await recordedFolder(path, await readHead(path, () => true).catch(() => []));
      if (cwd === undefined || isInWorktree(root, cwd)) found.push(path);
    }
    return found;
  },

  read: ({ path }, position, tally) => followFile(path, position, copilotParser(), tally),

  async endsWithAnswer(path) {
    const said = /^(user\.message|assistant\.message|tool\.execution_\w+)$/;
    const last = (await readTail(path)).findLast(({ type, agentId }) => !agentId && said.test(String(type)));
    return last?.type === 'assistant.message' && asRecords(asRecord(last.data).toolRequests).length === 0;
  },
});

const isCopilotRecord = ({ type, data, id }: JsonRecord) =>
  isRecord(data) &&
  typeof id === 'string' &&
  /^(?:session\.start|(?:user|assistant)\.message|tool\.execution_\w+)$/.test(asString(type) ?? '');

async function recordedFolder(path: string, head: JsonRecord[]): Promise<string | undefined> {
  const cwd = asString(asRecord(dataOf(head, 'session.start')[0]?.context).cwd);
  if (cwd !== undefined) return cwd;
  const workspace = await ifExists(readFile(join(dirname(path), 'workspace.yaml'), 'utf8'));
  return /^cwd: (["']?)(.+)\1\r?$/m.exec(workspace ?? '')?.[2];
}
