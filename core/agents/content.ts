import { stripVTControlCharacters } from 'node:util';
import { formatBytes, oneLine } from '../platform/text';
import { isSecretFile } from '../redaction/redact';
import { isRecord } from './json';
import type { SessionEvent } from './session';
import { secretFilesIn } from './shell-files';

/** How base64 begins for the formats that tools hand to a model. */
const SIGNATURES = {
  iVBORw0KGgo: 'image/png',
  '/9j/': 'image/jpeg',
  R0lGOD: 'image/gif',
  UklGR: 'image/webp',
  JVBERi0: 'application/pdf',
};
const BARE_BASE64 = new RegExp(`(?<![\\w+/])(${Object.keys(SIGNATURES).join('|')})[\\w+/]{100}[\\w+/]*={0,2}`, 'g');
const DATA_URL = /data:([\w.+-]{1,40}\/[\w.+-]{1,80})(?:;[\w=.-]{1,40}){0,3};base64,([\w+/]{16}[\w+/]*={0,2})/g;
/** `path:12:text` from a search through many files, and `path-12-text` for the lines around a match. */
const SEARCH_LINE = /^((?:[A-Za-z]:)?[^\s:]{1,300}?)(?::|-\d+-)(.+)$/gm;
const FILE_IN_DIFF = /^(?=diff --git |\*\*\* (?:Add|Update|Delete) File: )/m;

/** The line that stands for an image or document. `data` is its base64, where the transcript has it. */
export function attachmentLine(mediaType: string | undefined, data?: string): string {
  const type = oneLine(mediaType ?? '', 100) || 'attachment';
  return data ? `[${type}, ${formatBytes(Buffer.byteLength(data, 'base64'))}]` : `[${type}]`;
}

/** A tool call's arguments, each name beside its value so that redaction sees both. */
export function argumentsText(input: unknown): string {
  const show = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  if (!isRecord(input)) return input === undefined || input === null ? '' : show(input);
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${show(value)}`)
    .join('\n');
}

/** Programs print for a terminal. What a person or the model wrote stays as it is. */
export const withoutColours = (event: SessionEvent): SessionEvent =>
  (event.role === 'tool' || event.role === 'system') && event.text.includes('\x1b')
    ? { ...event, text: stripVTControlCharacters(event.text) }
    : event;

/** Leaves out of an event what no Point holds: colour codes, encoded files, and the content of files of secrets. */
export function applyContentRules(event: SessionEvent): SessionEvent {
  const kept = withoutSecretFiles(withoutColours(event));
  const text = withoutBase64(kept.text);
  const { tool } = kept;
  const command = tool?.command && withoutBase64(tool.command);
  if (!tool || command === tool.command) return text === kept.text ? kept : { ...kept, text };
  return { ...kept, text, tool: { ...tool, command } };
}

function withoutBase64(text: string): string {
  const rest = text.includes(';base64,')
    ? text.replace(DATA_URL, (_, type: string, data: string) => attachmentLine(type, data))
    : text;
  return rest.replace(BARE_BASE64, (data, start: keyof typeof SIGNATURES) => attachmentLine(SIGNATURES[start], data));
}

function withoutSecretFiles(event: SessionEvent): SessionEvent {
  const { tool, type, text } = event;
  if (!tool) return event;
  const named = tool.paths?.filter(isSecretFile) ?? [];
  const { printed, written } = secretFilesIn(tool.command ?? '');
  if (written.length > 0) {
    // The content is in the command itself, and `tee` prints it again.
    const command = secretLine(written, tool.command ?? '');
    const shown = type === 'tool_call' ? command : text && secretLine([...written, ...printed], text);
    return { ...event, text: shown, tool: { ...tool, command } };
  }
  if (type === 'tool_call') {
    if (!tool.edits || named.length === 0) return event;
    const rest = withoutSecretDiffs(text);
    return { ...event, text: rest === text ? secretLine(named, text) : rest };
  }
  const files = [...named, ...printed];
  if (files.length > 0) return text === '' ? event : { ...event, text: secretLine(files, text) };
  if (!text.includes('.env')) return event;
  const rest = withoutSecretDiffs(text).replace(SEARCH_LINE, (line, path: string, content: string) =>
    isSecretFile(path) && /^\S|=/.test(content) && !/(?:process|meta)\.env/.test(path)
      ? secretLine([path], content)
      : line,
  );
  return { ...event, text: rest };
}

/** Keeps the other files of a patch. */
function withoutSecretDiffs(text: string): string {
  const parts = text.split(FILE_IN_DIFF).map((part) => {
    const [header, path] = /^(?:diff --git .* "?b\/|\*\*\* \w+ File: )(.*?)"?\r?\n/.exec(part.slice(0, 2000)) ?? [];
    return header && path && isSecretFile(path) ? `${header}${secretLine([path], part.slice(header.length))}\n` : part;
  });
  return parts.join('');
}

function secretLine(paths: string[], content: string): string {
  const names = oneLine([...new Set(paths)].join(', '), 300);
  return `[${names}: file of secrets, ${formatBytes(Buffer.byteLength(content))} left out]`;
}
