import { attachmentLine } from '../content';
import { asRecord, asRecords, asString, isRecord } from '../json';

/** The visible text of a message or an output: a string, one part, or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const lines = asRecords(isRecord(content) ? [content] : content).map((part) => {
    const type = asString(part.type) ?? '';
    if (/reasoning|encrypted/.test(type)) return '';
    const media = /image|audio|file/i.exec(type)?.[0].toLowerCase();
    if (media) return mediaLine(part.image_url ?? part.imageUrl ?? part.file_data ?? part.data, media);
    const resource = asRecord(part.resource);
    if (resource.blob) return mediaLine(resource.blob, asString(resource.mimeType));
    return asString(part.text ?? resource.text ?? part.path) ?? '';
  });
  return lines.filter(Boolean).join('\n');
}

/** Stands in for a data URL or bare base64. */
export function mediaLine(data: unknown, kind = 'image'): string {
  const text = asString(data) ?? '';
  const [prefix = '', type = kind] = /^data:([\w/+.-]+);base64,/.exec(text) ?? [];
  return attachmentLine(type, text.slice(prefix.length));
}

/** The object that a string holds, or an empty one: arguments and outputs are only sometimes JSON. */
export function objectIn(value: unknown): Record<string, unknown> {
  if (typeof value !== 'string' || !value.startsWith('{')) return asRecord(value);
  try {
    return asRecord(JSON.parse(value));
  } catch {
    return {};
  }
}
