import { createContext } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Hindsight } from '../../core/workflows/reader/model';
import { agentName, send, useMessage } from '../host';
import type { Answers, Question } from './protocol';

/** What every row needs to know of the Point that it is in. */
export interface Reading {
  point: string;
  /** The agent's name. */
  agent: string;
  /** The line of the event to show. */
  target?: number;
  find?: RegExp;
  notes: Hindsight['notes'];
  rewound: Set<number>;
}

export const ReadingContext = createContext<Reading>({ point: '', agent: '', notes: [], rewound: new Set() });

/** `agent` is the id of the Point's agent. Notes and rewinds are missing until the host has looked for them. */
export function withHindsight(
  { agent, ...shown }: Pick<Reading, 'point' | 'target' | 'find'> & { agent?: string },
  hindsight: Hindsight | undefined,
): Reading {
  const name = agent === undefined || agent === 'jsonl' ? 'Assistant' : agentName(agent);
  return { ...shown, agent: name, notes: hindsight?.notes ?? [], rewound: new Set(hindsight?.rewound) };
}

export const useReading = (): Reading => useContext(ReadingContext);

// An answer meant for the page that this one replaced must match no request here.
let nextRequest = Date.now();

export interface Reply<Answer> {
  answer?: Answer;
  failure?: string;
}

/** Asks the host whenever the question or `version` changes. The last reply stands until the next arrives. */
export function useAnswer<Asked extends Question>(
  question: Asked | undefined,
  version = 0,
): Reply<Answers[Asked['about']]> {
  const [reply, setReply] = useState<Reply<Answers[Asked['about']]>>({});
  const awaited = useRef(0);
  useMessage('reader.answer', (message) => {
    if (message.request === awaited.current) setReply(message as typeof reply);
  });
  useLayoutEffect(() => {
    if (question) send({ type: 'reader.ask', request: (awaited.current = nextRequest++), question });
  }, [JSON.stringify(question), version]);
  return reply;
}
