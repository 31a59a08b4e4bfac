import { getNodeValue, parseTree } from 'jsonc-parser';
import { asRecords, asString } from '../../agents/json';
import type { SessionEvent } from '../../agents/session';

/** An agent's plan or to-do list. */
export type Plan = { id?: string | undefined; text: string; status: string }[];

type Reader = (text: string, plan: Plan) => Plan | undefined;

const argument = (text: string, name: string) => new RegExp(`^${name}: (.*)`, 'm').exec(text)?.[1];

const withStatus = (plan: Plan, ids: (string | undefined)[], status: string | undefined): Plan =>
  plan.map((item) => (status !== undefined && ids.includes(item.id) ? { ...item, status } : item));

/** Codex writes the list inside a script, where keys need no quotes, so the parser must be a lenient one. */
const wholeList: Reader = (text) => {
  const start = text.search(/\[\s*[{\]]/);
  const json = text
    .slice(start)
    .replace(/"(?:\\.|[^"\\])*"|(\w+)(?=\s*:)/g, (all, key?: string) => (key ? `"${key}"` : all));
  const tree = start < 0 ? undefined : parseTree(json);
  return (
    tree &&
    asRecords(getNodeValue(tree)).map((item) => ({
      text: asString(item.content ?? item.step ?? item.title ?? item.description) ?? '',
      status: asString(item.status) ?? 'pending',
    }))
  );
};

const strings = (sql: string) =>
  Array.from(sql.matchAll(/'((?:''|[^'])*)'/g), ([, text = '']) => text.replaceAll("''", "'"));

/** Copilot CLI keeps its list in a table. */
const todoTable: Reader = (text, plan) => {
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

/** By the event's type and its tool's name. */
const READERS: Record<string, Reader> = {
  'tool_call TodoWrite': wholeList,
  'tool_call write_todos': wholeList,
  'tool_call manage_todo_list': wholeList,
  'tool_call update_plan': wholeList,
  'tool_call sql': todoTable,
  'tool_result TaskCreate': (text, plan) => {
    const [, id, subject] = /^Task #(\w+) created successfully: (.*)/.exec(text) ?? [];
    return subject === undefined ? undefined : [...plan, { id, text: subject, status: 'pending' }];
  },
  'tool_call TaskUpdate': (text, plan) => withStatus(plan, [argument(text, 'taskId')], argument(text, 'status')),
};

const MAX_ITEMS = 200;

/** The plan after this event, or undefined if the event says nothing of it. */
export const planAfter = ({ type, tool, text }: SessionEvent, plan: Plan): Plan | undefined =>
  READERS[`${type} ${tool?.name ?? ''}`]?.(text, plan)?.slice(-MAX_ITEMS);

export function openItem(plan: Plan): string | undefined {
  const first = (status: RegExp) => plan.find((item) => item.text !== '' && status.test(item.status))?.text;
  return first(/^in.progress$/) ?? first(/^(?:pending|not.started)$/);
}
