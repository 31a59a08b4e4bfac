const MAX_DEPTH = 200;
/** Up to this size, even a line of nothing but brackets is harmless to parse, and its value is quicker to measure. */
const SMALL_BYTES = 256 * 1024;

const decoder = new TextDecoder();

// Transcripts are read by allow-list: each of these gives a harmless value for anything but the expected type.
export const isRecord = (value: unknown): value is JsonRecord =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const asRecord = (value: unknown): JsonRecord => (isRecord(value) ? value : {});
export const asRecords = (value: unknown): JsonRecord[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const asInteger = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) ? (value as number) : undefined;

/** A JSON object, or `undefined` if the bytes are anything else or nest too deeply. */
export function parseRecord(bytes: Buffer): JsonRecord | undefined {
  const isSmall = bytes.length <= SMALL_BYTES;
  if (!isSmall && nestsTooDeeply(bytes)) return undefined;
  try {
    const value: unknown = JSON.parse(decoder.decode(bytes));
    return isRecord(value) && !(isSmall && isDeeperThan(MAX_DEPTH, value)) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isDeeperThan(depth - 1, item));
  for (const key in value) if (isDeeperThan(depth - 1, (value as JsonRecord)[key])) return true;
  return false;
}

function nestsTooDeeply(bytes: Buffer): boolean {
  // Few records even hold that many brackets, and counting them is much quicker than following strings.
  let brackets = 0;
  for (const bracket of [0x7b, 0x5b]) {
    for (let at = bytes.indexOf(bracket); at >= 0 && brackets <= MAX_DEPTH; at = bytes.indexOf(bracket, at + 1))
      brackets++;
  }
  if (brackets <= MAX_DEPTH) return false;
  let [depth, inString] = [0, false];
  for (let at = 0; at < bytes.length && depth <= MAX_DEPTH; at++) {
    const byte = bytes[at];
    if (byte === 0x22) inString = !inString;
    else if (inString) at += byte === 0x5c ? 1 : 0;
    else if (byte === 0x7b || byte === 0x5b) depth++;
    else if (byte === 0x7d || byte === 0x5d) depth--;
  }
  return depth > MAX_DEPTH;
}

/** An agent's id, if it is fit to be one of Cairn's: ids are stored without redaction, and some become file names. */
export const asId = (value: unknown): string | undefined =>
  typeof value === 'string' && /^\w[\w-]{0,127}$/.test(value) ? value : undefined;

export const asTime = (value: unknown): string | undefined =>
  typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]{5,18}(?:Z|[+-][\d:]{4,5})?$/.test(value) ? value : undefined;

export type JsonRecord = Record<string, unknown>;
