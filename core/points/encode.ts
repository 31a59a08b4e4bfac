import { formatBytes, MB } from '../platform/text';
import { redact } from '../redaction/redact';
import type { SessionEvent } from '../sessions/events';

const MAX_TEXT_BYTES = MB;

/** An event as its line of `session.jsonl`. No event reaches a Point any other way, so none escapes redaction. */
export function encodeEvent(event: SessionEvent): { line: string; redactions: number } {
  let redactions = 0;
  const clean = (text: string) => {
    // Redact first: a cut could leave half a secret that no rule knows.
    const result = redact(text);
    redactions += result.count;
    return keepEnds(result.text);
  };
  const { tool } = event;
  const stored: SessionEvent = {
    ...event,
    text: clean(event.text),
    tool: tool && { ...tool, command: tool.command && clean(tool.command), paths: tool.paths?.map(clean) },
  };
  return { line: `${JSON.stringify(stored)}\n`, redactions };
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
