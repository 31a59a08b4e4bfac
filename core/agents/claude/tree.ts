import { plural } from '../../platform/text';
import { asId, asString, type JsonRecord } from '../json';
import { rewindEvent, type SessionEvent } from '../session';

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
export function followMainChain(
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
export function nameSidechain(record: JsonRecord, memory: JsonRecord): string {
  const tips = wordsOf(memory.sidechains);
  const index = tips.findIndex((tip) => tip.startsWith(`${keyOf(record.parentUuid)}=`));
  const continued = index >= 0 ? tips.splice(index, 1)[0] : record.parentUuid ? tips.at(-1) : undefined;
  const name = keyOf(continued?.split('=')[1]) ?? keyOf(record.uuid) ?? 'subagent';
  memory.sidechains = [...tips, `${keyOf(record.uuid)}=${name}`].slice(-REMEMBERED_SIDECHAINS).join(' ');
  return name;
}
