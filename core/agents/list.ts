// The agents that Cairn knows.
export { claude } from './claude/profile';
export { codex } from './codex/profile';
export { copilot } from './copilot/profile';
export { cursor } from './cursor/profile';
export { gemini } from './gemini/profile';
export { pi } from './pi/profile';
export { vscode } from './vscode/profile';
