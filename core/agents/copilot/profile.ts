import { join } from 'node:path';
import { homeFolder, withStatus, type Plan, type PlanReader, type Profile } from '../profile';

const userFolder = homeFolder('COPILOT_HOME', '.copilot');
const stateFolder = () => join(userFolder(), 'session-state');

/** The editor's chat runs these hooks too, and hands them a log of the same records. */
const isEditorLog = (path: string): boolean => /[/\\]transcripts[/\\][^/\\]+$/.test(path);

const strings = (sql: string) =>
  Array.from(sql.matchAll(/'((?:''|[^'])*)'/g), ([, text = '']) => text.replaceAll("''", "'"));

/** It keeps its plan in a table. */
const todoTable: PlanReader = (text, plan) => {
  let changed: Plan | undefined;
  for (const [statement] of text.matchAll(
    /\b(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) todos\b(?:'[^']*'|[^;'])*/gi,
  )) {
    const [, names, rows] = /^INSERT[^(]*\(([^)]*)\)\s*VALUES([^]*)/i.exec(statement) ?? [];
    const current = changed ?? plan;
    if (names !== undefined && rows !== undefined) {
      const columns = names.split(',').map((name) => name.trim());
      const added = Array.from(rows.matchAll(/\((?:'[^']*'|[^)'])*\)/g), ([row]) => {
        const value = (column: string) => strings(row)[columns.indexOf(column)];
        return { id: value('id'), text: value('title') ?? '', status: value('status') ?? 'pending' };
      });
      changed = [...current.filter(({ id }) => !added.some((item) => item.id === id)), ...added];
    } else {
      const [change = '', condition] = statement.split(/\bWHERE\b/i);
      const status = /^DELETE/i.test(change) ? 'deleted' : /status\s*=\s*'(\w+)'/i.exec(change)?.[1];
      const named = condition === undefined ? undefined : strings(condition);
      const rows = current.filter((item) => !named || named.includes(item.id ?? '') || named.includes(item.status));
      changed = withStatus(
        current,
        rows.map(({ id }) => id),
        status,
      );
    }
  }
  return changed;
};

export const copilot: Profile = {
  name: 'copilot',
  label: 'Copilot CLI',
  badge: 'Cp',
  order: 4,
  variables: ['COPILOT_HOME'],
  sessions: { files: async () => (await import('./sessions')).transcriptsIn(stateFolder()) },

  hooks: {
    recognizes: (record, { path = '' }) => 'sessionId' in record || path.endsWith('events.jsonl') || isEditorLog(path),
    resembles: (record, { path }) => 'timestamp' in record && path === undefined,
    // Few of its events name the transcript.
    payload: (common) => ({
      ...common,
      path: common.path ?? (common.id && join(stateFolder(), common.id, 'events.jsonl')),
    }),
    contextReply: (additionalContext) => ({ additionalContext }),
    // The editor reads only the nested form.
    blockReply: ({ name }, decision) =>
      name === 'Stop' ? { hookSpecificOutput: { hookEventName: name, ...decision } } : undefined,
    sendsBlockAsPrompt: true,
  },

  setup: {
    userFolder,
    repoFolder: '.github',
    hooks: {
      file: join('hooks', 'cairn.json'),
      flat: true,
      // The editor maps these names to its own.
      events: {
        sessionStart: 'start',
        userPromptSubmitted: 'prompt',
        agentStop: 'stop',
        preCompact: 'compact',
        sessionEnd: 'end',
      },
      handler: ({ shell, powershell, seconds }) => ({ type: 'command', bash: shell, powershell, timeoutSec: seconds }),
    },
    entries: (folder, { scope, root }) => [
      scope === 'repo'
        ? { kind: 'json-mcp', path: join(root, '.mcp.json') }
        : { kind: 'json-mcp', path: join(folder, 'mcp-config.json'), extra: { tools: ['*'] } },
      { kind: 'skill', folder: join(root, '.agents') },
      // eslint-disable-next-line cairn/agent-names -- It reads that agent's skills, as it runs that agent's hooks.
      { kind: 'skill-commands', folder, rivals: [join(root, '.agents'), join(root, '.claude')] },
    ],
    steps: { repo: 'trust this folder, or it loads neither the hooks nor the MCP server.' },
  },

  program: { name: 'copilot', promptFlag: '--interactive', package: '@github/copilot' },
  shell: { sessionVariables: ['COPILOT_AGENT_SESSION_ID'], isUnmarked: ({ path }) => isEditorLog(path) },

  lacks: ['turns that a rewind deleted before they were saved', 'input tokens by turn from older versions'],

  wording: {
    interruption: /^Interrupted: /,
    harnessPrompt: /^<system[-_]notification\b/,
    planChanges: { 'tool_call sql': todoTable },
  },
};
