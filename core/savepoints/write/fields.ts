import { isAnswer, isPlaceholder } from '../format/fields';
import { DRAFTABLE, type DraftableName, type Drafted } from '../input';
import { escapeCode, escapeItem, escapeText } from './escape';

/** The labels that Cairn adds to the format. */
export const REQUEST = 'Latest request';
export const CAPTURED_AT = 'Captured at';
export const FINGERPRINT = 'Fingerprint';
export const FINGERPRINT_APART = 'Fingerprint without this handoff';
export const NOT_CAPTURED = 'Not captured';
export const FULL_LIST = 'Full list';
export const EVIDENCE = 'Validation evidence';

export const DRAFTED = 'Drafted from the Session';

export const draftedItems = (drafted: Drafted): string[] =>
  Object.entries(DRAFTABLE).flatMap(([name, words]) => {
    const from = drafted[name as DraftableName];
    return from ? `${words}, from ${from}` : [];
  });

export const draftedField = (drafted: Drafted): string[] => optionalField(DRAFTED, listValue(draftedItems(drafted)));

export const field = (label: string, value: string): string =>
  value.startsWith('\n') ? `- ${label}:${value}` : `- ${label}: ${value}`;

/** A field that the format does not require is left out when it has nothing to say. */
export const optionalField = (label: string, value: string): string[] => (value ? [field(label, value)] : []);

/** Items that are escaped already. */
export const bullets = (items: string[], indent = '  '): string =>
  items.map((item) => `\n${indent}- ${item.replace(/\n(?=.)/g, `\n${indent}`)}`).join('');

/** A bare "unknown" would read as a field that nobody filled in, and as someone's answer it is not. */
const asAnswer = (text: string): string => (text && isPlaceholder(text) ? `"${text}"` : text);

export const textValue = (text: string): string => asAnswer(escapeText(text));

export const listValue = (items: string[]): string => bullets(items.map((item) => asAnswer(escapeItem(item))));

/** `./` keeps a file called TODO from reading as a placeholder, and one under details/ from reading as a citation. */
export const pathValue = (path: string): string =>
  escapeCode(isAnswer(path) && !path.startsWith('details/') ? path : `./${path}`);
