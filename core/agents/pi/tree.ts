import { plural } from '../../platform/text';
import type { RecordContext } from '../files';
import { asId, asString, type JsonRecord } from '../json';
import { rewindEvent, type SessionEvent } from '../session';

// Entries form a tree, and each hangs from the one before it unless the user went back.

const REMEMBERED_PROMPTS = 50;

/** Each is `its parent/its own id`. */
const promptsIn = (memory: JsonRecord) => asString(memory.prompts)?.split(' ').filter(Boolean) ?? [];

/** Takes the entry as the newest, and gives the rewind that led to it. */
export function stepTo(entry: JsonRecord, { memory, tally }: RecordContext): SessionEvent | undefined {
  const [id, parent = '', leaf] = [asId(entry.id), asId(entry.parentId), asString(memory.leaf)];
  if (id === undefined || !('parentId' in entry)) return undefined;
  memory.leaf = id;
  if (leaf === undefined || leaf === parent) return undefined;
  const prompts = promptsIn(memory);
  const at = prompts.findLastIndex((each) => each.startsWith(`${parent}/`));
  // A parent that was damaged leaves a gap, which is no rewind.
  if (at < 0) return parent !== '' && tally.unreadable > 0 ? undefined : rewindEvent(id, { after: parent });
  const undone = prompts.splice(at);
  memory.prompts = prompts.join(' ');
  const text = `Rewound the conversation by ${plural(undone.length, 'prompt')}.`;
  return rewindEvent(id, { from: undone[0]?.split('/')[1] }, text);
}

export function notePrompt({ id, parentId }: JsonRecord, memory: JsonRecord): void {
  const prompt = `${asId(parentId) ?? ''}/${asId(id) ?? ''}`;
  memory.prompts = [...promptsIn(memory), prompt].slice(-REMEMBERED_PROMPTS).join(' ');
}
