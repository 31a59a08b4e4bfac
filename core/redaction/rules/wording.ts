import { anyOf, lazyPattern, matchAt } from '../rule';
import { HARMLESS_KEYS, HARMLESS_TOKENS } from './names';

// Words around a telling name which say that the value is not the secret.

/** Words that make a value near them something other than the secret itself. */
export const OTHER_THING = String.raw`${anyOf(String.raw`
  ids? uuid hash hashed sha\d* md5 digest checksum fingerprint commit etag nonce request trace session file named? called
  version build revision user account public pod job run branch alert bucket entry`)}\b`;

const subject = lazyPattern(
  String.raw` ?(?<!${HARMLESS_KEYS}[ _-](?=key)|${HARMLESS_TOKENS}[ _-](?=token)|checksum/|\b(?:commit|hash|checksum|digest|id) (?:that|which|of|for|with) [a-z ]{0,32})(?! )`,
  'i',
);
/** Whether the sentence is about a secret, unlike "the cache key is …" and "the commit that removed the token is …". */
export const isSubject = (text: string, at: number): boolean => matchAt(subject(), text, at) !== null;

/** A function that fetches or removes a secret takes its id. */
export const LOOKUP = /(?:^|[^a-z])(?:get|find|load|read|fetch|lookup|describe|delete|remove|revoke|rotate)/i;
