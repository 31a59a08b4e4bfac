import { compile } from 'zod/mini';
import { manifestSchema } from './manifest';

/** The same checks as generated code: slow to load, then several times quicker for each manifest. */
export const compiledSchema = compile(manifestSchema);
