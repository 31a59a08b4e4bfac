const timestamp = '2026-03-01T10:00:00.000Z';
const line = (type, payload) => ({ timestamp, type, payload });
const event = (type, fields) => line('event_msg', { type, ...fields });
const response = (type, fields) => line('response_item', { type, ...fields });
const item = (type, id, fields) => event('item_completed', { item: { type, id, ...fields } });

/** The records of a Codex rollout. */
export const codex = {
  line,
  event,
  response,
  item,
  name: (id: string) => `rollout-2026-03-01T10-00-00-${id}.jsonl`,
  header: (id: string, cwd: string, fields = {}) =>
    line('session_meta', { id, cwd, cli_version: '0.177.3', history_mode: 'paginated', ...fields }),
  prompt: (id: string, text: string) => item('UserMessage', id, { content: [{ type: 'text', text }] }),
  answer: (id: string, text: string) => item('AgentMessage', id, { content: [{ type: 'Text', text }] }),

  /** A prompt, a command that exits with 3, and an answer, each as often as Codex writes it. */
  turn: (key: string, output = 'lint: 1 problem') => [
    response('message', { role: 'user', content: [{ type: 'input_text', text: `ask ${key}` }] }),
    codex.prompt(`u-${key}`, `ask ${key}`),
    item('Reasoning', `r-${key}`, { summary_text: ['HIDDEN-REASONING'] }),
    response('function_call', { name: 'exec_command', call_id: `c-${key}`, arguments: '{"cmd":"npm run lint"}' }),
    item('CommandExecution', `c-${key}`, {
      command: ['/bin/bash', '-lc', 'npm run lint'],
      aggregated_output: output,
      exit_code: 3,
    }),
    response('function_call_output', {
      call_id: `c-${key}`,
      output: `Chunk ID: 1\nProcess exited with code 3\nOutput:\n${output}`,
    }),
    codex.answer(`a-${key}`, `done ${key} 🪨`),
    response('message', { role: 'assistant', content: [{ type: 'output_text', text: `done ${key} 🪨` }] }),
  ],

  /** The same turn before there were items. */
  legacyTurn: (key: string) => [
    response('message', { role: 'user', content: [{ type: 'input_text', text: `ask ${key}` }] }),
    event('user_message', { message: `ask ${key}` }),
    event('agent_reasoning', { text: 'HIDDEN-REASONING' }),
    response('function_call', {
      name: 'shell',
      call_id: `c-${key}`,
      arguments: '{"command":["bash","-lc","npm run lint"]}',
    }),
    response('function_call_output', {
      call_id: `c-${key}`,
      output: '{"output":"lint: 1 problem","metadata":{"exit_code":3}}',
    }),
    event('agent_message', { message: `done ${key} 🪨` }),
    response('message', { role: 'assistant', content: [{ type: 'output_text', text: `done ${key} 🪨` }] }),
  ],
};
