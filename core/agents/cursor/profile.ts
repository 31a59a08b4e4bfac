import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { asId, asInteger, asString } from '../json';
import type { Profile } from '../profile';
import { dataFolder, transcriptPath, userFolder } from './folders';
import { FOLLOW_UP } from './wording';

const isWindows = process.platform === 'win32';

/** @commonName An editor has one in its text too. */
export const cursor: Profile = {
  name: 'cursor',
  label: 'Cursor',
  badge: 'Cu',
  variables: ['CURSOR_DATA_DIR'],
  ownPaths: () => [dataFolder(), resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'cursor')],
  sessions: { files: async () => (await import('./sessions')).transcripts },

  hooks: {
    // It sends the same payloads to another agent's hooks as to its own.
    recognizes: (record) => 'cursor_version' in record || ('conversation_id' in record && 'workspace_roots' in record),
    payload(common, record) {
      const id = asId(record.conversation_id) ?? common.id;
      const [root] = Array.isArray(record.workspace_roots) ? (record.workspace_roots as unknown[]) : [];
      // On Windows it is a URL's path.
      const cwd = asString(root)?.replace(/^\/(?=[a-z]:)/i, '') ?? common.cwd;
      // The user's hooks run in its own folder, so a window without a workspace has nowhere to record.
      if (id === undefined || cwd === undefined) return undefined;
      return {
        ...common,
        id,
        cwd,
        path: common.path ?? transcriptPath(cwd, id),
        turnId: asString(record.generation_id),
        afterBlock: (asInteger(record.loop_count) ?? 0) > 0,
        interrupted: record.status === 'aborted' || record.status === 'error',
      };
    },
    keep: async (...told) => (await import('./listener')).keep(...told),
    contextReply: (context) => ({ additional_context: context }),
    blockReply: (_, { reason }) => ({ followup_message: reason }),
    startsOnce: true,
  },

  setup: {
    userFolder,
    repoFolder: '.cursor',
    hooks: {
      file: 'hooks.json',
      flat: true,
      events: {
        sessionStart: 'start',
        beforeSubmitPrompt: 'prompt',
        postToolUse: 'tool',
        postToolUseFailure: 'tool',
        stop: 'stop',
        preCompact: 'compact',
        sessionEnd: 'end',
      },
      handler: ({ hook, piped, seconds }) => ({
        command: piped,
        timeout: seconds,
        ...(hook === 'tool' && { matcher: 'Shell' }),
      }),
    },
    entries: (folder, { root }) => [
      { kind: 'json-mcp', path: join(folder, 'mcp.json') },
      { kind: 'skill', folder: join(root, '.agents') },
      // eslint-disable-next-line cairn/agent-names -- It reads that agent's skills, as it runs that agent's hooks.
      { kind: 'skill-commands', folder, rivals: [join(root, '.agents'), join(root, '.claude')] },
    ],
    steps: { repo: 'trust this folder and approve the "cairn" MCP server when asked.' },
  },

  // Its other name, `agent`, could be any program's.
  program: {
    name: 'cursor-agent',
    installer: isWindows
      ? "irm 'https://cursor.com/install?win32=true' | iex"
      : 'curl https://cursor.com/install -fsS | bash',
  },
  shell: { sessionVariables: ['CURSOR_CONVERSATION_ID'], agentVariable: 'CURSOR_AGENT', keepsCwd: true },

  lacks: [
    'output of tools',
    'sign that an edit failed',
    'exit code of most failed commands',
    'answers to its questions',
    'mark of a rewind',
    'tokens and exit codes of imported turns',
  ],
  wording: {
    interruption: /^The turn was stopped before its end\./,
    harnessPrompt: FOLLOW_UP,
  },
};
