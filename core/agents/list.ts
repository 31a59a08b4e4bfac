import { claude } from './claude/sessions';
import { codex } from './codex/sessions';
import { copilot } from './copilot/sessions';
import { gemini } from './gemini/sessions';
import type { Adapter } from './profile';
import { vscode } from './vscode/sessions';

/** The agents that Cairn knows. A file that none of them recognizes is read as plain JSON Lines. */
export const ADAPTERS: Adapter[] = [copilot, codex, gemini, vscode, claude];
