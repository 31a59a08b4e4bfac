import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { CLI } from './cli';

const clients: Client[] = [];

/** Starts `cairn mcp` in a folder, with the SDK's client. `roots` is read at each call, so a test can change it. */
export async function connect(cwd: string, options: { args?: string[]; env?: object; roots?: string[] } = {}) {
  const { args = [], roots } = options;
  const client = new Client({ name: 'test', version: '1' }, { capabilities: roots ? { roots: {} } : {} });
  clients.push(client);
  if (roots) {
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: root.startsWith('file:') ? root : pathToFileURL(root).href })),
    }));
  }
  const env = { ...process.env, ...options.env } as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], cwd, env }));
  const expecting =
    (failure: boolean) =>
    async (name: string, input = {}): Promise<string> => {
      const { content, isError = false } = await client.callTool({ name, arguments: input });
      const [{ text }] = content as [{ text: string }];
      assert.equal(isError, failure, text);
      assert.ok(Buffer.byteLength(text) <= 24_000, `${name} gave ${Buffer.byteLength(text)} bytes`);
      return text;
    };
  return { client, call: expecting(false), fail: expecting(true) };
}

export const disconnectAll = () => Promise.all(clients.splice(0).map((client) => client.close()));
