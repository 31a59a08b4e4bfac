const at = (second: number) => new Date(Date.UTC(2026, 2, 1) + second * 1000).toISOString();

/** The records of a Gemini CLI chat. Times are in seconds from its start. */
export const gemini = {
  header: (sessionId: string, fields = {}) => ({ sessionId, projectHash: 'hash', startTime: at(0), ...fields }),
  prompt: (id: string, second: number, text: string) => ({
    id,
    timestamp: at(second),
    type: 'user',
    content: [{ text }],
  }),
  answer: (id: string, second: number, content: unknown) => ({
    id,
    timestamp: at(second),
    type: 'gemini',
    content,
    thoughts: [{ description: 'HIDDEN-REASONING' }],
    tokens: { total: 1 },
  }),
  shell: (id: string, output: string, args = {}) => ({
    id,
    name: 'run_shell_command',
    args: { command: 'npm run lint', ...args },
    status: 'success',
    result: [{ functionResponse: { id, response: { output } } }],
  }),

  /** A prompt, a command that exits with 3, and an answer, each as often as Gemini writes it. */
  turn(key: string, second: number, output = 'lint: 1 problem') {
    const call = gemini.shell(`c-${key}`, `Output: ${output}\nExit Code: 3\nProcess Group PGID: 7`);
    const calling = gemini.answer(`m-${key}`, second + 1, '');
    return [
      gemini.prompt(`u-${key}`, second, `ask ${key}`),
      calling,
      { ...calling, toolCalls: [{ ...call, status: 'scheduled', result: undefined }] },
      { ...calling, toolCalls: [call] },
      { ...gemini.prompt(`r-${key}`, second + 2, ''), content: call.result },
      gemini.answer(`a-${key}`, second + 3, `done ${key} 🪨`),
      { $set: { lastUpdated: at(second + 3) } },
    ];
  },

  /** `/compress` after the turn `key`, whose prompt and answer are written again under new ids. */
  compress: (key: string, second: number) => [
    gemini.prompt(`s-${key}`, second, `<state_snapshot>after ${key}</state_snapshot>`),
    gemini.answer(`ack-${key}`, second, 'Got it. Thanks for the additional context!'),
    gemini.prompt(`u2-${key}`, second, `ask ${key}`),
    gemini.answer(`a2-${key}`, second, `done ${key} 🪨`),
    { $patch: { removeIds: [`u-${key}`, `a-${key}`] } },
  ],
};
