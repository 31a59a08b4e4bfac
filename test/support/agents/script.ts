/** One reply of the scripted model, in no agent's terms. `say` is a final answer, so it ends the turn. */
export type Step =
  | { say: string }
  | { shell: string }
  | { write: string; content: string }
  | { mcp: string; input?: Record<string, unknown> };

/** Goes with every reply as the model's reasoning, which must never reach a Point. */
export const REASONING = 'A thought that the user never sees.';
