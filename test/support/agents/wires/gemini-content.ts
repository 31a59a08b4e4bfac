import { dataEvent, REASONING, type Wire } from './wire';

const chunk = (part: object, finishReason?: string) =>
  dataEvent({ candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason }] });

export const geminiContent: Wire = {
  path: /:streamGenerateContent$/,
  offersTools: (body) => body.tools?.[0]?.functionDeclarations?.length > 0,
  toolResults: (body) =>
    body.contents.flatMap((content) => content.parts).flatMap((part) => part.functionResponse?.response ?? []),
  stream: ({ text, call }) => [
    chunk({ thought: true, text: REASONING }),
    chunk(call ? { functionCall: { name: call.name, args: call.input } } : { text }, 'STOP'),
  ],
};
