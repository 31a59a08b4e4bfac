import { randomBytes } from 'node:crypto';

export interface Call {
  name: string;
  /** A string goes to a tool that takes free text. */
  input: Record<string, unknown> | string;
}

export type Reply = { text: string; call?: undefined } | { text?: undefined; call: Call };

/** What one call took. No count includes another. */
export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

/** One vendor's HTTP format for a streamed reply. */
export interface Wire {
  path: RegExp;
  /** Requests on the side, such as for a title, offer none. */
  offersTools(body): boolean;
  /** What each tool call in the conversation returned, oldest first. */
  toolResults(body): unknown[];
  /** The body of the response, as server-sent events. */
  stream(reply: Reply, body, tokens: Tokens): string[];
}

export const newId = (prefix: string) => prefix + randomBytes(12).toString('hex');

export const dataEvent = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (type: string, data = {}) => `event: ${type}\n${dataEvent({ type, ...data })}`;

/** Goes with every reply as the model's reasoning, which must never reach a Point. */
export const REASONING = 'A thought that the user never sees.';
