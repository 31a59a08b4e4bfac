import * as z from 'zod';
import type { Repo } from '../../core/git/repo';

/** `records` adds to Cairn's history in `.git`, and leaves the working tree alone. */
export type Effect = 'reads' | 'records' | 'changes-files';

export interface Tool<Input extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  title: string;
  /** For a model: what it does, and when to call it. */
  description: string;
  effect: Effect;
  input: Input;
  /** Gives text, or its lines. A tool whose text can be long pages it; the server cuts what is still too long. */
  run(repo: Repo, input: z.infer<z.ZodObject<Input>>): Promise<string | string[]>;
}

/** Types the arguments of `run` from `input`. */
export const defineTool = <Input extends z.ZodRawShape>(tool: Tool<Input>): Tool => tool;

export const optionalText = (description: string) => z.string().optional().describe(description);

export const optionalList = (description: string) => z.array(z.string()).optional().describe(description);

export const optionalFlag = (description: string) => z.boolean().optional().describe(description);

export const OFFSET = z.int32().min(0).default(0).describe('Where to read on, as the end of the last page says.');

export const SESSION = optionalText(
  'The id of your Session, alone or as AGENT/ID. Leave it out unless an error asks for it.',
);
