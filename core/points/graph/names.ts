import type { GraphPoint } from './model';

export const KIND_NAMES: Record<GraphPoint['kind'], string> = {
  turn: 'Turn',
  stash: 'Stash',
  savepoint: 'Savepoint',
  commit: 'Commit',
  join: 'Join',
  link: 'Link',
  note: 'Note',
  damaged: 'Unreadable Point',
};
