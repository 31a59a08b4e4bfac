import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists } from '../../platform/files';
import { shortHash } from '../../platform/hash';
import { asInteger, asRecord, asString, parseRecord, type JsonRecord } from '../json';
import { newTally, type HookEvent, type Payload } from '../profile';
import { modelName, tokensOf } from '../usage';
import { addAside, readAsides, type Aside } from './asides';
import { readExchanges, type Exchange } from './parser';
import { commandHash } from './weave';

// Turns a hook's payload into an aside, which names the transcript's last event at that moment.

const PATIENCE_MS = 1000;

export async function keep(event: HookEvent, payload: Payload, record: JsonRecord): Promise<void> {
  const { id, path, cwd: folder = '', turnId } = payload;
  const at = Date.now();
  const facts = factsOf(event, payload, record);
  if (!facts) return;
  // Without an id of its own, an event cannot be told from its repeat.
  const own = event === 'tool' ? record.tool_use_id : turnId && [turnId, record.loop_count, record.message_count];
  const key = shortHash(JSON.stringify([event, own ?? at]), 12);
  const last = await (facts.usage && !facts.stopped ? answeredExchange(payload, key) : lastExchange(payload));
  await addAside(id, { path, folder }, { key, at, after: last?.events.at(-1)?.id, ...facts });
}

function factsOf(event: HookEvent, payload: Payload, record: JsonRecord): Partial<Aside> | undefined {
  if (event === 'compact') return { compacted: true };
  if (event === 'tool') return runOf(record);
  if (event !== 'stop') return undefined;
  const tokens = tokensOf({
    prompt: record.input_tokens,
    output: record.output_tokens,
    cacheRead: record.cache_read_tokens,
    cacheWrite: record.cache_write_tokens,
  });
  // Where it chooses the model itself, it does not say which.
  const model = modelName(record.model_id ?? record.model).replace(/^default$/, 'auto');
  return { usage: { model, ...tokens }, stopped: payload.interrupted || undefined };
}

function runOf(record: JsonRecord): Pick<Aside, 'run'> | undefined {
  const command = asString(asRecord(record.tool_input).command);
  if (record.tool_name !== 'Shell' || command === undefined) return undefined;
  const { tool_output: given, error_message: error, duration } = record;
  const output = asRecord(typeof given === 'string' ? parseRecord(Buffer.from(given)) : given);
  // A failure gives its code only when the command printed no error.
  const code = /^Command failed with exit code ([1-9]\d{0,9})$/.exec(asString(error) ?? '')?.[1];
  return {
    run: {
      command: commandHash(command),
      ms: typeof duration === 'number' && duration > 0 && duration < 1e9 ? Math.ceil(duration) : 0,
      exitCode: code === undefined ? asInteger(output.exitCode) : Number(code),
      failed: 'failure_type' in record || error !== undefined || undefined,
    },
  };
}

const lastExchange = async ({ id, path }: Payload): Promise<Exchange | undefined> =>
  (await ifExists(readExchanges(path, id, newTally())))?.at(-1);

/** The stop hook can fire before the transcript has the answer, or any of the turn. */
async function answeredExchange(payload: Payload, key: string): Promise<Exchange | undefined> {
  const deadline = Date.now() + PATIENCE_MS;
  const stops = readAsides(payload.id)?.told.filter((each) => each.usage && each.key !== key) ?? [];
  for (;;) {
    const last = await lastExchange(payload);
    const { id, role, type } = last?.events.at(-1) ?? {};
    const isAnswered = last?.end !== undefined || (role === 'assistant' && type === 'message');
    if ((isAnswered && !stops.some(({ after }) => after === id)) || Date.now() >= deadline) return last;
    await sleep(50);
  }
}
