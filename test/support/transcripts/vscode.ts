/** The records of a VS Code chat's log of mutations. */
export const vscode = {
  header: (sessionId: string, requests: unknown[] = []) => ({ kind: 0, v: { version: 3, sessionId, requests } }),
  request: (key: string, fields = {}) => ({
    requestId: `request-${key}`,
    timestamp: 1772359200000,
    agent: { extensionVersion: '0.37.1' },
    message: { text: `ask ${key}` },
    modelState: { value: 0 },
    response: [],
    ...fields,
  }),

  /** A prompt, a command that exits with 3, and an answer that is rewritten as it grows. */
  turn(key: string, index: number, output = 'lint: 1 problem') {
    const response = ['requests', index, 'response'];
    const terminal = { kind: 'terminal', commandLine: { original: 'npm run lint' } };
    const call = { kind: 'toolInvocationSerialized', toolId: 'run_in_terminal', toolCallId: `c-${key}` };
    const ended = { ...terminal, terminalCommandOutput: { text: output }, terminalCommandState: { exitCode: 3 } };
    return [
      { kind: 1, k: ['inputState'], v: { inputText: 'UNSENT-DRAFT' } },
      { kind: 2, k: ['requests'], i: index, v: [vscode.request(key)] },
      {
        kind: 2,
        k: response,
        v: [
          { kind: 'thinking', value: 'HIDDEN-REASONING' },
          { ...call, toolSpecificData: terminal },
        ],
      },
      { kind: 2, k: response, i: 1, v: [{ ...call, toolSpecificData: ended }, { value: 'do' }] },
      { kind: 2, k: response, i: 2, v: [{ value: `done ${key} 🪨` }] },
      { kind: 1, k: ['requests', index, 'modelState'], v: { value: 1 } },
    ];
  },
};
