import { claude } from './clis/claude';
import { codex } from './clis/codex';
import { copilot } from './clis/copilot';
import { gemini } from './clis/gemini';
import type { Call, Wire } from './wires/wire';

export interface Launch {
  prompt: string;
  /** Continue the newest conversation, by the agent's own resume. */
  resume: boolean;
  /** The model server, and a key that only it accepts. */
  url: string;
  key: string;
}

/** How to run one vendor's command line without a terminal or an account. */
export interface AgentCli {
  /** Cairn's name for it. */
  id: string;
  name: string;
  package: string;
  version: string;
  /** The script that starts it, inside the package. */
  entry: string;
  wire: Wire;
  /** Files for its HOME, written before `cairn setup` adds to them. */
  settings: Record<string, string>;
  launch(launch: Launch): { args: string[]; env: Record<string, string> };
  /** Its own tools, for each kind of step. `write` makes a new file, by its absolute path. */
  shell(command: string): Call;
  write(path: string, content: string): Call;
  mcp(tool: string, input: Record<string, unknown>): Call;
}

export const AGENTS = [claude, codex, gemini, copilot];
