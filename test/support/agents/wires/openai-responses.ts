import { namedEvent, newId, REASONING, type Wire } from './wire';

export const openaiResponses: Wire = {
  path: /^\/v1\/responses$/,
  offersTools: (body) => body.tools?.length > 0 || body.input.some((item) => item.type === 'additional_tools'),
  toolResults: (body) =>
    body.input.filter((item) => item.type === 'custom_tool_call_output').map((item) => item.output),
  stream({ text, call }, _body, { input, cached, output }) {
    const thought = { type: 'reasoning', summary: [{ type: 'summary_text', text: REASONING }] };
    const answer = call
      ? { type: 'custom_tool_call', call_id: newId('call_'), ...call }
      : { type: 'message', role: 'assistant', phase: 'final_answer', content: [{ type: 'output_text', text }] };
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: input + cached + output,
    };
    const response = { id: newId('resp_'), usage };
    return [
      namedEvent('response.created', { response }),
      ...[thought, answer].map((item, output_index) =>
        namedEvent('response.output_item.done', { output_index, item: { id: newId('item_'), ...item } }),
      ),
      namedEvent('response.completed', { response }),
    ];
  },
};
