import { claude } from './clis/claude';
import { codex } from './clis/codex';
import { copilot } from './clis/copilot';
import { gemini } from './clis/gemini';

export const AGENTS = [claude, codex, gemini, copilot];
