import { claude } from './clis/claude';
import { cline } from './clis/cline';
import { codex } from './clis/codex';
import { copilot } from './clis/copilot';
import { gemini } from './clis/gemini';
import { pi } from './clis/pi';
import { opencode } from './clis/opencode';
import type { Call, Wire } from './wires/wire';

export interface Launch {
  prompt: string;
  /** Continue the newest conversation, by the agent's own resume. */
  resume: boolean;
  /** The model server, and a key that only it accepts. */
  url: string;
  key: string;
  home: string;
}

/** How to run one vendor's command line without a person or an account. */
export interface AgentCli {
  /** Cairn's name for it. */
  id: string;
  name: string;
  package: string;
  version: string;
  /** The script that starts it, inside the package. */
  entry: string;
  /** The version of Node.js from conda-forge that runs it, where it needs a newer one than Cairn does. */
  node?: string;
  /** In place of Node.js and `entry`. It is given the folder of the installed packages. */
  command?(modules: string): string[];
  /** The same agent as a person runs it, where this form exits before a hook can ask it anything. */
  interactive?: AgentCli;
  /** It runs in a terminal. A prompt that is not among its arguments is typed once it shows `ready`, and `quit` after the turn. */
  terminal?: { ready: string; quit: string };
  wire: Wire;
  /** Files for its HOME, written before `cairn setup` adds to them. */
  settings: Record<string, string>;
  /** `files` go into its HOME, for what it takes from no variable. */
  launch(launch: Launch): { args: string[]; env: Record<string, string>; files?: Record<string, string> };
  /** Its own tools, for each kind of step. `write` makes a new file, by its absolute path. */
  shell(command: string): Call;
  write(path: string, content: string): Call;
  mcp(tool: string, input: Record<string, unknown>): Call;
}

export const AGENTS = [claude, codex, gemini, copilot, opencode, pi, cline];
