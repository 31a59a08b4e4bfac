import { shortAddress } from '../../core/briefing/markdown';
import type { SearchMatch } from '../../core/points/search';
import { table } from '../output';

export const matchRows = (matches: SearchMatch[]): string[] =>
  table(
    matches.map(({ address, type, role, text }) => [shortAddress(address), type === 'message' ? role : type, text]),
  );
