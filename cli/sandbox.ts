import { CairnError, isReadOnly, readOnly } from '../core/platform/errors';

/** What to call on Cairn's MCP server in place of each command that writes to `.git`. */
export const MCP_EQUIVALENTS: Record<string, { tool: string; argument?: string }> = {
  save: { tool: 'save' },
  stash: { tool: 'stash' },
  resume: { tool: 'resume' },
  rewind: { tool: 'rewind' },
  'branch create': { tool: 'branch' },
  'branch rename': { tool: 'branch' },
  'checkpoint create': { tool: 'checkpoint_create' },
  'checkpoint restore': { tool: 'checkpoint_restore' },
  'milestone commit': { tool: 'milestone_commit' },
  revert: { tool: 'revert' },
  note: { tool: 'note' },
  undo: { tool: 'checkpoint_restore', argument: 'undo: true' },
};

/** The next step when `command` may not write. An agent starts the MCP server itself, and asks for its tools by its own rules. */
export function sandboxHint(command: string): string {
  const { tool, argument } = MCP_EQUIVALENTS[command] ?? {};
  const step =
    tool === undefined
      ? `ask the user to run \`cairn ${command}\` in their own terminal`
      : `call the \`${tool}\` tool of Cairn's MCP server${argument ? ` with \`${argument}\`` : ''} instead`;
  return `If an agent's sandbox makes .git read-only, ${step}. Otherwise, check the permissions.`;
}

/** Gives a refusal to write in `.git` the next step for this command. Other errors stay as they are. */
export function withSandboxHint(error: unknown, command: string): unknown {
  if (!(error instanceof Error) || !isReadOnly(error)) return error;
  // Node reports a file that may not be read with the same codes.
  if (!(error instanceof CairnError) && !/[\\/]\.git[\\/]/.test(error.message)) return error;
  const { code, message } = error instanceof CairnError ? error : readOnly(error);
  return new CairnError(code, message, { hint: sandboxHint(command), cause: error });
}
