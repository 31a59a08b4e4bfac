import { namedEvent, newId, REASONING, type Wire } from './wire';

const block = (index: number, content_block: object, ...deltas: object[]) => [
  namedEvent('content_block_start', { index, content_block }),
  ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
  namedEvent('content_block_stop', { index }),
];

export const anthropicMessages: Wire = {
  path: /^\/v1\/messages$/,
  offersTools: (body) => body.tools?.length > 0,
  toolResults: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((part) => part.type === 'tool_result')
      .map((part) => part.content),
  stream({ text, call }, { model }, { input, cached, output }) {
    const usage = { input_tokens: input, cache_read_input_tokens: cached, output_tokens: output };
    const message = { id: newId('msg_'), type: 'message', role: 'assistant', model, content: [] };
    return [
      namedEvent('message_start', { message: { ...message, usage: { ...usage, output_tokens: 1 } } }),
      ...block(
        0,
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: REASONING },
        { type: 'signature_delta', signature: newId('') },
      ),
      ...(call
        ? block(
            1,
            { type: 'tool_use', id: newId('toolu_'), name: call.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
          )
        : block(1, { type: 'text', text: '' }, { type: 'text_delta', text })),
      namedEvent('message_delta', { delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage }),
      namedEvent('message_stop'),
    ];
  },
};
