import type { SessionEvent } from '../agents/session';
import { shortHash } from '../platform/hash';
import { formatBytes, MB, oneLine } from '../platform/text';
import { findSecrets, redact } from '../redaction/redact';

const MAX_TEXT_BYTES = MB;
const MAX_NAME_LENGTH = 200;
/** UUIDs, numbers and times: most ids, and nothing that a rule would take for a secret without a label beside it. */
const PLAIN_ID = /^[\da-fTZ:.#+-]{0,80}$/;

/** An id as a Point holds it. One with a secret in it is hashed, since redacting could make two ids the same. */
export function storedId(id: string): string {
  return PLAIN_ID.test(id) || (id.length <= MAX_NAME_LENGTH && findSecrets(id).length === 0) ? id : shortHash(id);
}

/** Joining lines can bring a value next to its label, so the title is redacted on both sides of that. */
export const cleanTitle = (text: string): string => oneLine(redact(oneLine(redact(text).text, 1000)).text, 120);

/** An event as a Point holds it. No event reaches a Point any other way, so none escapes redaction. */
export function cleanEvent(event: SessionEvent): { event: SessionEvent; redactions: number } {
  let redactions = 0;
  const clean = (text: string) => {
    // Redact first: a cut could leave half a secret that no rule knows.
    const result = redact(text);
    redactions += result.count;
    return keepEnds(result.text);
  };
  const { id, at, role, type, text, tool, midTurn, subagent, target, replaces, kind, paths, undoes } = event;
  const stored: SessionEvent = {
    id: storedId(id),
    at: at && storedId(at),
    role,
    type,
    text: clean(text),
    tool: tool && {
      name: clean(tool.name),
      callId: tool.callId && storedId(tool.callId),
      command: tool.command && clean(tool.command),
      paths: tool.paths && firstMegabyte(tool.paths).map(clean),
      edits: tool.edits,
      exitCode: tool.exitCode,
      failed: tool.failed,
    },
    midTurn,
    subagent: subagent && clean(subagent),
    target: target && clean(target),
    replaces: replaces && clean(replaces),
    kind,
    paths: paths && firstMegabyte(paths).map(clean),
    undoes: undoes && {
      from: undoes.from && storedId(undoes.from),
      after: undoes.after && storedId(undoes.after),
      prompts: undoes.prompts,
    },
  };
  return { event: stored, redactions };
}

/** An event as its line of `session.jsonl`. */
export function encodeEvent(event: SessionEvent): { line: string; redactions: number } {
  const { event: stored, redactions } = cleanEvent(event);
  return { line: `${JSON.stringify(stored)}\n`, redactions };
}

/** With every field bounded, any one event fits in a Point. */
function firstMegabyte(paths: string[]): string[] {
  let length = 0;
  return paths.filter((path) => (length += path.length + 1) <= MAX_TEXT_BYTES);
}

function keepEnds(text: string): string {
  if (text.length * 3 <= MAX_TEXT_BYTES || Buffer.byteLength(text) <= MAX_TEXT_BYTES) return text;
  const half = MAX_TEXT_BYTES / 2 - 100;
  const head = Buffer.from(text.slice(0, half))
    .subarray(0, half)
    .toString()
    .replace(/\ufffd$/, '');
  const tail = Buffer.from(text.slice(-half))
    .subarray(-half)
    .toString()
    .replace(/^\ufffd{1,3}/, '');
  const cut = Buffer.byteLength(text) - Buffer.byteLength(head) - Buffer.byteLength(tail);
  return `${head}\n[${formatBytes(cut)} cut: an event holds at most ${formatBytes(MAX_TEXT_BYTES)}]\n${tail}`;
}
