import { dataEvent, newId, REASONING, type Wire } from './wire';

export const openaiChat: Wire = {
  path: /^\/v1\/chat\/completions$/,
  offersTools: (body) => body.tools?.length > 0,
  toolResults: (body) => body.messages.filter((message) => message.role === 'tool').map((message) => message.content),
  stream({ text, call }, { model }) {
    const id = newId('chatcmpl-');
    const chunk = (choice: object) =>
      dataEvent({ id, object: 'chat.completion.chunk', created: 0, model, choices: [{ index: 0, ...choice }] });
    const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = called && [{ index: 0, id: newId('call_'), type: 'function', function: called }];
    return [
      chunk({ delta: { role: 'assistant', reasoning_content: REASONING, content: text, tool_calls } }),
      chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }),
      'data: [DONE]\n\n',
    ];
  },
};
