import type { SessionEvent } from './session';

// Agents hand the model some of a person's words inside a tool's result. They become a message of their own.

const SUFFIX = ':said';

/** The id of the event that a reply was taken out of, which holds its words where an earlier version stored it. */
export const carrierOf = (id: string): string => (id.endsWith(SUFFIX) ? id.slice(0, -SUFFIX.length) : id);

function split(carrier: SessionEvent, rest: string, text: string, midTurn: SessionEvent['midTurn']): SessionEvent[] {
  if (text === '') return [carrier];
  const { id, at, subagent } = carrier;
  return [
    { ...carrier, text: rest },
    { id: id + SUFFIX, at, role: 'user', type: 'message', text, midTurn, subagent },
  ];
}

/** `pattern` matches a whole rejection. Its groups are the harness's sentence and the person's reason. */
export function withRejection(result: SessionEvent, pattern: RegExp): SessionEvent[] {
  const [, sentence = '', reason = ''] = pattern.exec(result.text) ?? [];
  return split(result, sentence, reason.trim(), 'rejection');
}

export interface Answer {
  question: unknown;
  /** What was picked, and what was typed. */
  given: unknown[];
}

const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';

/** "Yes" says nothing by itself, so each answer follows its question, which is marked as a quotation. */
export function withAnswers(result: SessionEvent, answers: Answer[], rest = 'Answered.'): SessionEvent[] {
  const blocks = answers.flatMap(({ question, given }) => {
    const answer = given.flat().filter(isText).join('\n').trim();
    if (answer === '') return [];
    return isText(question) ? `${question.trim().replace(/^/gm, '> ')}\n\n${answer}` : answer;
  });
  return split(result, rest, blocks.join('\n\n'), 'answer');
}
