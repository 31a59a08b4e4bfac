import { readFile } from 'node:fs/promises';
import { asInteger } from '../json';
import type { SessionStore } from '../profile';

interface Chat {
  id: string;
  folder: string;
  rows: { at: number; role: 'user' | 'assistant'; text: string; isCommand?: true }[];
}

/** Every chat of every project is in one file, which is rewritten whole. */
export function storeAt(path: string): SessionStore {
  const chats = async () => JSON.parse(await readFile(path, 'utf8')) as Chat[];
  const chat = async (wanted: string) => (await chats()).find(({ id }) => id === wanted);
  const growth = ({ rows }: Chat) => ({ at: rows.at(-1)?.at ?? 0, size: rows.length });
  const describe = (found: Chat) => ({
    id: found.id,
    path,
    cwd: found.folder,
    title: found.rows[0]?.text ?? '',
    updatedAt: new Date(growth(found).at).toISOString(),
  });
  return {
    list: async () => (await chats()).map(describe),
    find: ({ id }) => chat(id).then((found) => found && describe(found)),
    growth: ({ id }) => chat(id).then((found) => found && growth(found)),

    async *read({ id }, position, tally) {
      const rows = (await chat(id))?.rows ?? [];
      const known = asInteger(position);
      tally.restarted = known === undefined;
      yield rows
        .map(({ at, isCommand, ...row }, index) => ({
          ...row,
          id: `${id}-${index}`,
          type: isCommand ? ('tool_call' as const) : ('message' as const),
          ...(isCommand && { tool: { name: 'shell', command: row.text } }),
          at: new Date(at).toISOString(),
        }))
        .slice(known);
      return rows.length;
    },
  };
}
