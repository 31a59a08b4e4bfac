import { isTiedTo, type StandingNote } from '../briefing/standing-notes';
import { toRepoPaths } from '../checkpoints/paths';
import type { Repo } from '../git/repo';
import { blame, type LineOrigin } from '../history/blame';
import { MAX_TEXT_BYTES } from '../history/neighbours';
import { standingNotes } from '../savepoints/decisions';

export interface NotedOrigin extends LineOrigin {
  /** Those on the turn's events, then those tied to the file. */
  notes: StandingNote[];
}

/** The turn behind each line of a file's text, with its notes. Lines of one turn share one. Too large a text has none. */
export async function blameWithNotes(repo: Repo, file: string, text: string): Promise<(NotedOrigin | undefined)[]> {
  if (text.length > MAX_TEXT_BYTES) return [];
  const origins = (await blame(repo, { file, text })).map(({ origin }) => origin);
  if (!origins.some(Boolean)) return [];
  const [standing, paths] = [await standingNotes(repo), toRepoPaths(repo, [file])];
  const onFile = standing.filter((note) => isTiedTo(note, paths));
  const withNotes = (origin: LineOrigin): NotedOrigin => {
    const onTurn = standing.filter(({ target }) => target === origin.address || target?.startsWith(`${origin.point}:`));
    return { ...origin, notes: [...new Set([...onTurn, ...onFile])] };
  };
  const noted = new Map([...new Set(origins)].map((origin) => [origin, origin && withNotes(origin)]));
  return origins.map((origin) => noted.get(origin));
}
