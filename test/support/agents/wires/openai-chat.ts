import { dataEvent, newId, REASONING, type Wire } from './wire';

export const openaiChat: Wire = {
  path: /^\/v1\/chat\/completions$/,
  offersTools: (body) => body.tools?.length > 0,
  toolResults: (body) => body.messages.filter((message) => message.role === 'tool').map((message) => message.content),
  stream({ text, call }, { model }, { input, cached, output }) {
    const id = newId('chatcmpl-');
    const chunk = (choice: object, usage?: object) =>
      dataEvent({ id, object: 'chat.completion.chunk', created: 0, model, choices: [{ index: 0, ...choice }], usage });
    const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = called && [{ index: 0, id: newId('call_'), type: 'function', function: called }];
    const usage = {
      prompt_tokens: input + cached,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      total_tokens: input + cached + output,
    };
    return [
      chunk({ delta: { role: 'assistant', reasoning_content: REASONING, content: text, tool_calls } }),
      chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }, usage),
      'data: [DONE]\n\n',
    ];
  },
};
