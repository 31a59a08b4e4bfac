import { plural } from '../../platform/text';
import type { RecordContext, RecordParser } from '../files';
import { asId, asRecord, asString, asTime, type JsonRecord } from '../json';
import { openCalls, subagentLink } from '../parsing';
import { countUnknown } from '../profile';
import { rewindEvent, type SessionEvent } from '../session';
import { gainOf, tokensOf, usageMark } from '../usage';
import {
  blocksOf,
  blockText,
  classifyUserText,
  element,
  notice,
  toolCall,
  toolResult,
  withoutInjected,
  withReply,
  type Part,
} from './blocks';
import { messageQueue } from './queue';

type Calls = ReturnType<typeof openCalls>;

const kinds = (list: string) => new Set<unknown>(list.split(' '));

/** Copies of the conversation, and the harness's notes to itself. A `summary` record is only a title. */
export const BOOKKEEPING = kinds(
  'agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape ' +
    'atis-latch attribution-snapshot bridge-session call-started content-replacement cost-state custom-title ' +
    'file-history-delta file-history-snapshot frame-link last-prompt mode permission-mode pr-link progress ' +
    'queue-operation relocated result started summary tag tools-used worktree-state',
);
const HIDDEN_BLOCKS = kinds('thinking redacted_thinking fallback');
const SHOWN_NOTICES = kinds('api_refusal model_refusal_fallback');
const PEOPLE = kinds('human cli user');
const SHELL_ESCAPE = 'shell-escape';

/** `owner` is the subagent whose file this is. */
export function claudeParser(owner?: string): RecordParser {
  const calls = openCalls();
  const queue = messageQueue(typedText);
  let readUpTo: string | undefined;
  return (record, context) => {
    if (record.type === 'queue-operation') queue.operate(record, context);
    if (BOOKKEEPING.has(record.type)) return [];
    let parts = partsOf(record, calls, context);
    if (context.replayed) return [];
    const { memory } = context;
    const isInline = record.isSidechain === true && asRecord(record.origin).kind !== 'human';
    const subagent = owner ?? (isInline ? (asId(record.agentId) ?? nameSidechain(record, memory)) : undefined);
    // A subagent's prompt comes from the agent.
    if (subagent !== undefined) parts = parts.map((part) => (part.role === 'user' ? notice(part.text) : part));

    const id = asId(record.uuid) ?? `${asId(record.sessionId)?.slice(0, 8) ?? 'byte'}@${context.offset}`;
    const [at, gitBranch] = [asTime(record.timestamp), asString(record.gitBranch)];
    const events = parts.map(({ role, type, text, tool, midTurn }, index) => {
      // Spreading parts of several shapes takes many times as long.
      const event: SessionEvent = { id: index ? `${id}:${index}` : id, at, role, type, text, subagent };
      if (tool) event.tool = tool;
      if (midTurn) event.midTurn = midTurn;
      if (gitBranch) event.gitBranch = gitBranch;
      return event;
    });

    // Some versions append earlier records again, with their old ids and times.
    readUpTo ??= asString(memory.latest) ?? '';
    const stamp = at !== undefined && events.length > 0 ? `${at} ${id}` : undefined;
    const isCopy = stamp !== undefined && (stamp === readUpTo || `${at}~` < readUpTo);
    if (isCopy) context.tally.restarted = true;
    const isInOrder = stamp === undefined || `${at}~` > (asString(memory.latest) ?? '');
    if (stamp !== undefined && isInOrder) memory.latest = stamp;

    if (subagent === undefined && isInOrder) {
      const rewind = followMainChain(record, startsTurn(record, parts) ? id : undefined, memory);
      if (rewind) events.unshift({ ...rewind, at });
    }
    const [first] = events;
    // A subagent's work goes before the event in which it reports back.
    const reporter = first?.role === 'system' ? element(first.text, 'task-id') : finishedAgent(record);
    const queued = subagent === undefined ? queue.before(events, context) : [];
    // A copy that gives no event has no id to be known by, only its time.
    const isOld = events.length === 0 && at !== undefined && `${at}~` < (asString(memory.latest) ?? '');
    const usage = record.type === 'assistant' && !isOld ? usageIn(record, id, memory, subagent, owner) : [];
    const all = [...queued, ...subagentLink(reporter)];
    for (const event of events) for (const each of withReply(event, record)) all.push(each);
    all.push(...usage);
    return all;
  };
}

/** Each block of a message is a record, with the message's counts so far. */
function usageIn(
  record: JsonRecord,
  id: string,
  memory: JsonRecord,
  subagent?: string,
  owner?: string,
): SessionEvent[] {
  const message = asRecord(record.message);
  if (message.model === '<synthetic>') return [];
  const usage = asRecord(message.usage);
  const total = tokensOf({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  });
  // Where subagents share the file, their messages interleave.
  const keep = subagent !== owner ? REMEMBERED_SIDECHAINS : undefined;
  return usageMark(message.model, gainOf(memory, asString(message.id) ?? id, total, keep), subagent);
}

function partsOf(record: JsonRecord, calls: Calls, context: RecordContext): Part[] {
  const { type } = record;
  if (type === 'attachment') return attachmentParts(asRecord(record.attachment));
  if (type === 'system') return systemParts(record);
  const { content } = asRecord(record.message);
  if ((type !== 'user' && type !== 'assistant') || (typeof content !== 'string' && !Array.isArray(content))) {
    countUnknown(context.tally, type);
    return [];
  }
  const parts: Part[] = [];
  for (const block of blocksOf(content)) {
    const kind = asString(block.type) ?? '';
    if (kind.endsWith('tool_use')) {
      const call = toolCall(block);
      calls.open(call.tool, context);
      parts.push(call);
    } else if (kind.endsWith('tool_result')) {
      parts.push(toolResult(block, record, calls.close(asId(block.tool_use_id), context)));
    } else if (!HIDDEN_BLOCKS.has(kind)) {
      const text = blockText(block);
      if (text === undefined) countUnknown(context.tally, `${type}/${kind}`);
      else if (type === 'assistant' && text.trim() !== '') parts.push(answer(record, text));
    }
  }
  if (type === 'assistant') return parts;
  const followsResult = parts.length > 0;
  for (const part of userParts(record)) {
    // What a person adds when they allow a call.
    if (followsResult && part.role === 'user') part.midTurn = 'steering';
    // A command that the user ran with `!` and its output are two records.
    if (part.type === 'tool_result')
      part.tool = { ...calls.close(SHELL_ESCAPE, context), name: 'Bash', callId: undefined };
    else if (typeof content === 'string' && content.startsWith('<bash-input>'))
      calls.open({ name: 'Bash', callId: SHELL_ESCAPE, command: part.text.slice(1) }, context);
    parts.push(part);
  }
  return parts;
}

/** What a `user` record says besides tool results. */
export function userParts(record: JsonRecord): Part[] {
  const texts = blocksOf(asRecord(record.message).content).map((block) => withoutInjected(blockText(block) ?? ''));
  const text = texts.filter(Boolean).join('\n');
  if (text !== '' && record.isCompactSummary === true) return [{ role: 'system', type: 'summary', text }];
  // The others are a command's or skill's expanded instructions, and hints for the model.
  if (record.isMeta === true) return record.hookFeedback || /^Stop hook/.test(text) ? [notice(text)] : [];
  const { kind } = asRecord(record.origin);
  const isPerson = (kind === undefined || PEOPLE.has(kind)) && record.promptSource !== 'system';
  const parts: Part[] = [];
  for (const part of texts.flatMap((each) => classifyUserText(each) ?? [])) {
    const previous = parts.at(-1);
    if (part.role === 'user' && !isPerson) part.role = 'system';
    if (previous?.role === part.role && previous.type === part.type) previous.text += `\n${part.text}`;
    else parts.push(part);
  }
  return parts;
}

function answer(record: JsonRecord, text: string): Part {
  const isHarness = record.isApiErrorMessage === true || asRecord(record.message).model === '<synthetic>';
  return isHarness ? notice(text) : { role: 'assistant', type: 'message', text };
}

/** Attachments are context for the model, but for a prompt that was typed while the agent worked. */
function attachmentParts({ type, prompt, commandMode, origin, isMeta }: JsonRecord): Part[] {
  if (type !== 'queued_command') return [];
  const promptSource = commandMode === undefined || commandMode === 'prompt' ? 'user' : 'system';
  return userParts({ message: { content: prompt }, origin, isMeta, promptSource }).map((part) =>
    part.role === 'user' ? { ...part, midTurn: 'steering' } : part,
  );
}

/** Notifications pass through the queue too, and give nothing here. */
const typedText = (content: unknown): string =>
  userParts({ message: { content } })
    .find(({ role }) => role === 'user')
    ?.text.trim() ?? '';

function systemParts({ subtype, content }: JsonRecord): Part[] {
  if (typeof content !== 'string' || content === '') return [];
  if (SHOWN_NOTICES.has(subtype)) return [notice(content)];
  const part = subtype === 'local_command' && content.startsWith('<') ? classifyUserText(content) : undefined;
  return part ? [part] : [];
}

/** A built-in command, such as /compact, is written name first and does not go to the model. */
function startsTurn(record: JsonRecord, parts: Part[]): boolean {
  if (record.type !== 'user' || parts[0]?.role !== 'user') return false;
  return !asString(asRecord(record.message).content)?.startsWith('<command-name>');
}

function finishedAgent(record: JsonRecord): unknown {
  const { agentId, status, isAsync } = asRecord(record.toolUseResult);
  return status === 'async_launched' || isAsync === true ? undefined : agentId;
}

const REMEMBERED_PROMPTS = 50;
const REMEMBERED_SIDECHAINS = 20;

// Records form a tree by `parentUuid`. What must be known of it lives in the position's memory, under short keys.
const keyOf = (uuid: unknown) => asId(uuid)?.slice(-8).replace(/\W/g, '_');
const wordsOf = (value: unknown) => asString(value)?.split(' ').filter(Boolean) ?? [];

/**
 * Follows a record of the main conversation, and gives the rewind if it is a prompt that makes one.
 * Nothing marks a rewind: the prompt just hangs where an earlier prompt hung. Other branches, such as those of
 * parallel tool calls or of a lost record, are no rewinds.
 */
function followMainChain(
  record: JsonRecord,
  promptId: string | undefined,
  memory: JsonRecord,
): SessionEvent | undefined {
  const parent = keyOf(record.parentUuid);
  if (record.type === 'assistant') {
    memory.answer = parent && keyOf(record.uuid);
    return undefined;
  }
  const starts = asString(memory.starts) ?? '';
  // Records of a resume's hooks can come between the old place and the new prompt.
  const [detourTip, detourStart] = wordsOf(memory.detour);
  const place =
    parent !== undefined && parent === detourTip ? detourStart : (parent ?? (memory.answer ? 'root' : undefined));
  const isOld = place !== undefined && starts.includes(`/${place}/`);
  if (promptId === undefined) {
    if (isOld && parent !== undefined) memory.detour = `${keyOf(record.uuid)} ${place}`;
    return undefined;
  }
  const prompts = wordsOf(starts);
  const undone = isOld ? prompts.splice(prompts.findLastIndex((each) => each.includes(`/${place}/`))) : [];
  // Each is `/parent/answer before it/its own id`.
  const [, hungFrom = parent ?? 'root', answer = asString(memory.answer) ?? '', from] = undone[0]?.split('/') ?? [];
  prompts.push(`/${hungFrom}/${answer}/${promptId}`);
  Object.assign(memory, { starts: prompts.slice(-REMEMBERED_PROMPTS).join(' '), detour: undefined, answer: undefined });
  if (!isOld) return undefined;
  return rewindEvent(promptId, { from }, `Rewound the conversation by ${plural(undone.length, 'prompt')}.`);
}

/** Older versions mix the records of all subagents into the main file, unnamed. Each is named after its first record. */
function nameSidechain(record: JsonRecord, memory: JsonRecord): string {
  const tips = wordsOf(memory.sidechains);
  const index = tips.findIndex((tip) => tip.startsWith(`${keyOf(record.parentUuid)}=`));
  const continued = index >= 0 ? tips.splice(index, 1)[0] : record.parentUuid ? tips.at(-1) : undefined;
  const name = keyOf(continued?.split('=')[1]) ?? keyOf(record.uuid) ?? 'subagent';
  memory.sidechains = [...tips, `${keyOf(record.uuid)}=${name}`].slice(-REMEMBERED_SIDECHAINS).join(' ');
  return name;
}
