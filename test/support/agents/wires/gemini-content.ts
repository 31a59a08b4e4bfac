import { dataEvent, REASONING, type Wire } from './wire';

const chunk = (part: object, finishReason?: string, usageMetadata?: object) =>
  dataEvent({ candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason }], usageMetadata });

export const geminiContent: Wire = {
  path: /:streamGenerateContent$/,
  offersTools: (body) => body.tools?.[0]?.functionDeclarations?.length > 0,
  toolResults: (body) =>
    body.contents.flatMap((content) => content.parts).flatMap((part) => part.functionResponse?.response ?? []),
  stream: ({ text, call }, _body, { input, cached, output }) => [
    chunk({ thought: true, text: REASONING }),
    chunk(call ? { functionCall: { name: call.name, args: call.input } } : { text }, 'STOP', {
      promptTokenCount: input + cached,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output,
      totalTokenCount: input + cached + output,
    }),
  ],
};
