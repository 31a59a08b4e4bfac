import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Hindsight } from '../../core/workflows/reader/model';

/** What every row needs to know of the Point that it is in. */
export interface Reading {
  point: string;
  /** The agent's name. */
  agent: string;
  /** The line of the event to show. */
  target?: number;
  find?: string;
  notes: Hindsight['notes'];
  rewound: Set<number>;
}

export const ReadingContext = createContext<Reading>({ point: '', agent: '', notes: [], rewound: new Set() });

export const useReading = (): Reading => useContext(ReadingContext);
