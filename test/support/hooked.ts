import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { cairn } from './cli';
import type { Files, TestRepo } from './repo';
import { ClaudeTranscript } from './transcripts/claude';
import { CopilotTranscript } from './transcripts/copilot';

/** Runs a hook as an agent would, and returns its reply. */
export function fireHook(repo: TestRepo | string, event: string, payload: object) {
  const { code, stdout, stderr } = cairn(repo, ['hook', event], { input: JSON.stringify(payload) });
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  return stdout === '' ? undefined : JSON.parse(stdout);
}

const NAMES = {
  start: 'SessionStart',
  prompt: 'UserPromptSubmit',
  stop: 'Stop',
  compact: 'PreCompact',
  end: 'SessionEnd',
};

/** A Claude Code Session with Cairn's hooks, which writes its transcript and fires them in the real order. */
export class HookedClaude {
  readonly transcript: ClaudeTranscript;
  private promptId?: string;

  constructor(readonly repo: TestRepo) {
    this.transcript = new ClaudeTranscript(process.env.HOME, repo.root);
  }

  get id() {
    return this.transcript.id;
  }

  payload(event: keyof typeof NAMES, fields: object = {}) {
    const { id, path, cwd } = this.transcript;
    return {
      session_id: id,
      transcript_path: path,
      cwd,
      hook_event_name: NAMES[event],
      prompt_id: this.promptId,
      ...fields,
    };
  }

  fire(event: keyof typeof NAMES, fields: object = {}) {
    return fireHook(this.repo, event, this.payload(event, fields));
  }

  prompt(prompt: string) {
    this.promptId = randomUUID();
    const reply = this.fire('prompt', { prompt });
    this.transcript.prompt(prompt);
    return reply;
  }

  /** Changes files by a shell command, so that the transcript does not name them. */
  edit(files: Files) {
    this.run('./apply-changes', () => this.repo.write(files));
  }

  /** A shell command, which does `action` while it runs. */
  run(command: string, action: () => unknown) {
    const call = this.transcript.call('Bash', { command });
    action();
    this.transcript.result(call, '', { stdout: '', stderr: '', interrupted: false });
  }

  stop(answer = 'Done.', fields: object = {}) {
    this.transcript.answer(answer);
    return this.fire('stop', { stop_hook_active: false, last_assistant_message: answer, ...fields });
  }

  /** A whole turn. Returns its Point. */
  turn(prompt: string, files: Files = {}, answer?: string) {
    this.prompt(prompt);
    this.edit(files);
    this.stop(answer);
    return this.repo.git('rev-parse', `refs/points/sessions/claude/${this.id}`);
  }
}

/** The same for Copilot CLI. Its clock can be moved on, as a person's pause would. */
export class HookedCopilot {
  readonly transcript: CopilotTranscript;
  private ahead = 0;

  constructor(readonly repo: TestRepo) {
    this.transcript = new CopilotTranscript(process.env.HOME, repo.root);
  }

  get id() {
    return this.transcript.id;
  }

  fire(event: string, fields: object = {}) {
    const payload = { sessionId: this.id, cwd: this.repo.root, timestamp: Date.now() + this.ahead, ...fields };
    return fireHook(this.repo, event, payload);
  }

  prompt(prompt: string, pauseMs = 60_000) {
    this.ahead += pauseMs;
    this.fire('prompt', { prompt });
    this.transcript.record('user.message', { content: prompt });
  }

  edit(files: Files) {
    if (Object.keys(files).length === 0) return;
    const toolCallId = `call_${randomUUID()}`;
    this.transcript.record('tool.execution_start', {
      toolCallId,
      toolName: 'bash',
      arguments: { command: './apply-changes' },
    });
    this.repo.write(files);
    this.transcript.record('tool.execution_complete', { toolCallId, success: true });
  }

  stop(answer = 'Done.', fields: object = {}) {
    this.transcript.record('assistant.message', { content: answer });
    return this.fire('stop', { transcriptPath: this.transcript.path, stop_hook_active: false, ...fields });
  }

  turn(prompt: string, files: Files = {}, answer?: string) {
    this.prompt(prompt);
    this.edit(files);
    this.stop(answer);
    return this.repo.git('rev-parse', `refs/points/sessions/copilot/${this.id}`);
  }
}
