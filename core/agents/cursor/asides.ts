import { isReadOnly } from '../../platform/errors';
import { modifiedAt } from '../../platform/files';
import type { State } from '../../state/declarations';
import { HOME, stateFile, stateKeys } from '../../state/store';

// What the hooks were told of a Session, and its transcript lacks. It holds no text, so there is nothing to forget.

type Asides = State<'asides'>;
export type Aside = Asides['told'][number];

const PREFIX = 'cursor/';
const KEPT = 1000;
const IDLE_MS = 30 * 24 * 60 * 60_000;

const fileOf = (id: string) => stateFile(HOME, 'asides', PREFIX + id);

const everyId = () =>
  stateKeys(HOME, 'asides').flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));

export const readAsides = (id: string): Asides | undefined => fileOf(id).glance();

/** The transcript and the workspace of each Session whose hooks have run lately. */
export const hookedSessions = (): Asides[] => everyId().flatMap((id) => readAsides(id) ?? []);

/** An event that comes through two settings files is kept once. */
export async function addAside(id: string, place: Omit<Asides, 'told'>, aside: Aside): Promise<void> {
  try {
    await fileOf(id).update(async (known) => {
      if (!known) await prune();
      const told = known?.told ?? [];
      return told.some(({ key }) => key === aside.key) ? known : { ...place, told: [...told, aside].slice(-KEPT) };
    });
  } catch (error) {
    if (!isReadOnly(error)) throw error;
  }
}

async function prune(): Promise<void> {
  for (const file of everyId().map(fileOf))
    if (Date.now() - (modifiedAt(file.path) ?? 0) > IDLE_MS) await file.writeUnlessNewer(undefined);
}
