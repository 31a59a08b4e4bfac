import { isGenerated, isHexadecimal, isMadeUp, isRandom, isSlug } from '../appearance';
import type { Name } from './labels';

/** Maps, lists and caches have keys too. A variable in capitals is seldom one of those. */
const VAGUE = /(?<![aA]pi[_-]?)[kK]eys?$/;

/**
 * Whether a value that stands apart from its name looks enough like what the name promises. Hexadecimal is mostly
 * hashes and ids, so it counts only where the text `pointsAt` the value.
 */
export function looksLike({ name, sensitivity }: Omit<Name, 'before'>, value: string, pointsAt: boolean): boolean {
  const isAsNamed = pointsAt && (sensitivity !== 'token' || !VAGUE.test(name));
  if (isHexadecimal(value)) return isAsNamed;
  if (isGenerated(value) && value.length >= 20) return true;
  if (sensitivity === 'password' || /passwords$/i.test(name))
    return isMadeUp(value) || (pointsAt && isShuffled(value, 12));
  return name === 'pwd' ? isMadeUp(value) : isAsNamed && isShuffled(value, 20);
}

const isShuffled = (value: string, length: number): boolean =>
  /^(?=.*\d)[\w+=-]+$/.test(value) && isRandom(value, length) && !isSlug(value);
