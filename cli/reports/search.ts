import { shortAddress } from '../../core/points/reading/markdown';
import type { SearchMatch } from '../../core/points/reading/search';
import { table } from '../output';

export const matchRows = (matches: SearchMatch[]): string[] =>
  table(
    matches.map(({ address, type, role, text }) => [shortAddress(address), type === 'message' ? role : type, text]),
  );
