import { claude } from './claude/adapter';
import { codex } from './codex/adapter';
import { copilot } from './copilot/adapter';
import { gemini } from './gemini/adapter';
import type { Adapter } from './profile';
import { vscode } from './vscode/adapter';

/** The agents that Cairn knows. A file that none of them recognizes is read as plain JSON Lines. */
export const ADAPTERS: Adapter[] = [copilot, codex, gemini, vscode, claude];
