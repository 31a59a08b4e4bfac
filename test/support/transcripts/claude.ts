import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A Claude Code transcript that grows as a test goes on, where Claude Code would keep it under `home`. */
export class ClaudeTranscript {
  readonly home: string;
  /** Where it is now. The file stays where it began. */
  cwd: string;
  readonly id: string;
  readonly path: string;
  /** The record that the next one hangs from. Set it to an earlier one to rewind. */
  tip: string | null = null;
  /** Set these for a Session of the past, or one that records its Git branch. */
  daysAgo = 0;
  gitBranch?: string;
  private time = Date.now();
  private readonly agentId: string | undefined;

  constructor(home: string, cwd: string, id: string = randomUUID(), agentId?: string) {
    [this.home, this.cwd, this.id, this.agentId] = [home, cwd, id, agentId];
    const base = join(home, '.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200), id);
    this.path = agentId ? join(base, 'subagents', `agent-${agentId}.jsonl`) : `${base}.jsonl`;
    mkdirSync(dirname(this.path), { recursive: true });
  }

  /** Appends a record as it is. */
  raw(record: object) {
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
    return this;
  }

  /** Appends a record to the conversation's chain. */
  record(fields: object) {
    const { cwd, id: sessionId, tip: parentUuid, agentId } = this;
    const uuid = (this.tip = randomUUID());
    this.time = Math.max(this.time + 1, Date.now());
    const timestamp = new Date(this.time - this.daysAgo * 86_400_000).toISOString();
    const isSidechain = agentId !== undefined;
    return this.raw({
      parentUuid,
      isSidechain,
      agentId,
      cwd,
      sessionId,
      version: '2.1.358',
      gitBranch: this.gitBranch,
      uuid,
      timestamp,
      ...fields,
    });
  }

  prompt(content: string | object[], fields: object = {}) {
    return this.record({ type: 'user', message: { role: 'user', content }, ...fields });
  }

  assistant(block: object) {
    return this.record({ type: 'assistant', message: { id: `msg_${this.time}`, role: 'assistant', content: [block] } });
  }

  answer(text: string) {
    return this.assistant({ type: 'text', text });
  }

  think(thinking = 'HIDDEN-REASONING') {
    return this.assistant({ type: 'thinking', thinking });
  }

  /** A prompt, some reasoning and the answer. */
  turn(prompt: string, answer: string) {
    return this.prompt(prompt).think().answer(answer);
  }

  /** Starts a call, and gives the id that its {@link result} needs. */
  call(name: string, input: object) {
    const id = `toolu_${randomUUID().slice(0, 8)}`;
    this.assistant({ type: 'tool_use', id, name, input });
    return id;
  }

  result(id: string, content: string | object[], toolUseResult?: unknown, isError = false) {
    return this.prompt([{ type: 'tool_result', tool_use_id: id, content, is_error: isError }], { toolUseResult });
  }

  tool(name: string, input: object, content: string | object[], toolUseResult?: unknown) {
    return this.result(this.call(name, input), content, toolUseResult);
  }

  bash(command: string, output = '', exitCode = 0) {
    if (exitCode === 0)
      return this.tool('Bash', { command }, output, { stdout: output, stderr: '', interrupted: false });
    const text = `Exit code ${exitCode}\n${output}`;
    return this.result(this.call('Bash', { command }), text, `Error: ${text}`, true);
  }

  /** Records an edit of a file in `cwd`. The file itself is the test's to change. */
  edit(file: string, before: string, after: string) {
    const path = join(this.cwd, file);
    return this.tool('Edit', { file_path: path, old_string: before, new_string: after }, `Updated ${path}.`);
  }

  write(file: string, content: string) {
    const path = join(this.cwd, file);
    return this.tool('Write', { file_path: path, content }, `Created ${path}.`);
  }

  compact(summary: string) {
    this.record({ type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: this.tip });
    return this.prompt(summary, { isCompactSummary: true });
  }

  subagent(agentId: string) {
    return new ClaudeTranscript(this.home, this.cwd, this.id, agentId);
  }

  /** A new Session that starts with a copy of this one. */
  fork() {
    const fork = new ClaudeTranscript(this.home, this.cwd);
    for (const line of readFileSync(this.path, 'utf8').split('\n').filter(Boolean)) {
      const record = JSON.parse(line) as { type?: string };
      fork.raw({ ...record, sessionId: fork.id, ...(record.type === 'assistant' && { requestSessionId: this.id }) });
    }
    [fork.tip, fork.time] = [this.tip, this.time];
    return fork;
  }
}
