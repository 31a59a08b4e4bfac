import { asInteger, asRecord, asString, isRecord, type JsonRecord } from '../json';
import type { SessionEvent } from '../session';
import { gainOf, modelName, tokensOf, usageMark } from '../usage';

const tokensIn = (usage: unknown) => {
  const { input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens } = asRecord(usage);
  return tokensOf({
    prompt: input_tokens,
    output: output_tokens,
    cacheRead: cached_input_tokens,
    cacheWrite: cache_write_input_tokens,
  });
};

const sizeOf = (usage: unknown) => Object.values(tokensIn(usage)).reduce((sum, each) => sum + each);

/** The tokens that a record tells of. `events` are those that it gave. */
export function usageIn(record: JsonRecord, events: SessionEvent[], memory: JsonRecord): SessionEvent[] {
  const payload = asRecord(record.payload);
  if (record.type === 'turn_context') memory.model = modelName(payload.model);
  if (record.type === 'token_usage_record') {
    // The running totals only repeat these.
    memory.total = 'per call';
    const [id, tokens] = [asString(payload.response_id), tokensIn(payload.usage)];
    return usageMark(payload.model ?? memory.model, id === undefined ? tokens : gainOf(memory, id, tokens));
  }
  if (payload.type === 'token_count' && isRecord(payload.info) && memory.total !== 'per call')
    return fromTotal(payload.info, memory);
  const hasActed = events.some(({ role }) => role === 'assistant');
  if (hasActed || asString(payload.type)?.includes('reasoning')) memory.total ??= 0;
  return hasActed ? usageMark(memory.model) : [];
}

/**
 * Older rollouts have only a running total, which is repeated, and which a fork inherits. One that comes before the
 * model has done anything is inherited. One that falls has begun again.
 */
function fromTotal({ total_token_usage: total, last_token_usage: last }: JsonRecord, memory: JsonRecord) {
  const [before, now] = [asInteger(memory.total), sizeOf(total)];
  memory.total = now;
  if (now === before) return [];
  const isContinued = before !== undefined && before > 0 && now > before && now !== sizeOf(last);
  if (!isContinued) delete memory.counted;
  const gain = gainOf(memory, 'total', tokensIn(total));
  if (before === undefined) return [];
  return usageMark(memory.model, isContinued || last === undefined ? gain : tokensIn(last));
}
