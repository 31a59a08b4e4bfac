import { asInteger, asRecord, type JsonRecord } from '../json';
import type { SessionEvent } from '../session';
import { gainOf, tokensOf, usageMark } from '../usage';

const MAX_MODELS = 12;

const tokensIn = ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: JsonRecord) =>
  tokensOf({ prompt: inputTokens, output: outputTokens, cacheRead: cacheReadTokens, cacheWrite: cacheWriteTokens });

/** Older versions record no call: each answer has its output, and the rest comes as a running total at each exit. */
export function usageIn(type: unknown, data: JsonRecord, memory: JsonRecord, subagent?: string): SessionEvent[] {
  const ofCall = (usage: JsonRecord) => usageMark(usage.model, tokensIn(usage), subagent);
  switch (type) {
    case 'session.usage_record':
      memory.tokens = 'calls';
      return ofCall(asRecord(data.usage));
    case 'session.compaction_complete':
      return ofCall(asRecord(data.compactionTokensUsed));
    case 'assistant.message':
      if (memory.tokens === 'calls') return [];
      if (asInteger(data.outputTokens)) memory.tokens = 'answers';
      return usageMark(data.model, { output: data.outputTokens }, subagent);
    case 'session.shutdown':
      if (memory.tokens === 'calls') return [];
      return Object.entries(asRecord(data.modelMetrics)).flatMap(([model, metrics]) => {
        const gain = gainOf(memory, model, tokensIn(asRecord(asRecord(metrics).usage)), MAX_MODELS);
        if (memory.tokens === 'answers') gain.output = 0;
        return Object.values(gain).some(Boolean) ? usageMark(model, gain) : [];
      });
    default:
      return [];
  }
}
