import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A Copilot CLI transcript that grows as a test goes on, where Copilot would keep it under `home`. */
export class CopilotTranscript {
  readonly id = randomUUID();
  readonly path: string;

  constructor(home: string, cwd: string) {
    this.path = join(home, '.copilot', 'session-state', this.id, 'events.jsonl');
    mkdirSync(dirname(this.path), { recursive: true });
    this.record('session.start', { sessionId: this.id, copilotVersion: '1.0.102', context: { cwd } });
  }

  record(type: string, data: object, fields: object = {}) {
    const record = { type, data, id: randomUUID(), timestamp: new Date().toISOString(), ...fields };
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
    return this;
  }

  turn(prompt: string, answer: string) {
    this.record('user.message', { content: prompt, transformedContent: `INJECTED-CONTEXT ${prompt}` });
    return this.record('assistant.message', { content: answer, reasoningText: 'HIDDEN-REASONING' });
  }

  tool(toolName: string, input: unknown, outcome: object) {
    const toolCallId = `call_${randomUUID()}`;
    this.record('assistant.message', { content: '', toolRequests: [{ toolCallId, name: toolName, arguments: input }] });
    this.record('tool.execution_start', { toolCallId, toolName, arguments: input });
    return this.record('tool.execution_complete', { toolCallId, success: true, ...outcome });
  }
}
