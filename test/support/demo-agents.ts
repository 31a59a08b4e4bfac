// Stand-ins for two agents. Each writes a transcript in its agent's own format, and fires Cairn's hooks as it would.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { stash } from '../../core/recording/stash';
import { runHook } from '../../core/workflows/hooks/run';
import { resume } from '../../core/workflows/resume';
import type { TestRepo } from './repo';
import { ClaudeTranscript } from './transcripts/claude';

// The demo is made in seconds, and tells of a couple of hours.
let behindMs = 0;

/** Runs `story` with this process's clock set back. `passMinutes` moves it on, but never past the real time. */
export async function startingMinutesAgo(minutes: number, story: () => Promise<void>) {
  const RealDate = Date;
  const now = () => RealDate.now() - behindMs;
  behindMs = minutes * 60_000;
  globalThis.Date = new Proxy(RealDate, {
    construct: (_, args) => Reflect.construct(RealDate, args.length > 0 ? args : [now()]),
    get: (_, key) => (key === 'now' ? now : Reflect.get(RealDate, key)),
  });
  try {
    await story();
  } finally {
    globalThis.Date = RealDate;
    behindMs = 0;
  }
}

export function passMinutes(minutes: number) {
  behindMs = Math.max(0, behindMs - minutes * 60_000);
}

export type Step = string | { run: string; output: string; exitCode?: number } | { write: Record<string, string> };

interface Transcript {
  id: string;
  path: string;
  prompt(text: string): unknown;
  answer(text: string): unknown;
  bash(command: string, output: string, exitCode: number): unknown;
  write(file: string, content: string): unknown;
}

export class DemoSession {
  private resuming?: { points: string[]; branch: string };

  constructor(
    private readonly shop: TestRepo,
    readonly transcript: Transcript,
  ) {}

  /** What the Session reads when its first turn starts. */
  from(points: string[], branch: string) {
    this.resuming = { points, branch };
    return this;
  }

  /** A prompt and what the agent does about it, which the hooks record as a turn Point. */
  async turn(prompt: string, ...steps: Step[]) {
    const { shop, transcript, resuming } = this;
    passMinutes(2);
    await this.fire('prompt', { hook_event_name: 'UserPromptSubmit', prompt });
    transcript.prompt(prompt);
    if (resuming) await resume(await shop.open(), { ...resuming, session: transcript.id });
    this.resuming = undefined;
    for (const step of steps) {
      passMinutes(0.5);
      if (typeof step === 'string') transcript.answer(step);
      else if ('run' in step) transcript.bash(step.run, step.output, step.exitCode ?? 0);
      else {
        shop.write(step.write);
        for (const [file, content] of Object.entries(step.write)) transcript.write(file, content);
      }
    }
    await this.fire('stop', { hook_event_name: 'Stop' });
  }

  /** Accepts the turns so far onto the Session's branch. */
  async save(title: string) {
    passMinutes(1);
    await stash(await this.shop.open(), { session: this.transcript.id, title });
  }

  private fire(event: 'prompt' | 'stop', fields: object) {
    const { id, path } = this.transcript;
    const payload = { session_id: id, transcript_path: path, cwd: this.shop.root, ...fields };
    return runHook(event, Buffer.from(JSON.stringify(payload)), this.shop.root);
  }
}

export const claude = (shop: TestRepo) => new DemoSession(shop, new ClaudeTranscript(homedir(), shop.root));

export function codex(shop: TestRepo) {
  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  const folder = join(homedir(), '.codex', 'sessions', ...timestamp.slice(0, 10).split('-'));
  const path = join(folder, `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`);
  const record = (type: string, payload: object) =>
    appendFileSync(path, `${JSON.stringify({ timestamp: new Date().toISOString(), type, payload })}\n`);
  const call = (type: string, fields: object, output: string) => {
    const call_id = `call_${randomUUID().slice(0, 8)}`;
    record('response_item', { type, call_id, ...fields });
    record('response_item', { type: `${type}_output`, call_id, output });
  };
  mkdirSync(folder, { recursive: true });
  record('session_meta', { id, timestamp, cwd: shop.root });
  return new DemoSession(shop, {
    id,
    path,
    prompt: (message) => record('event_msg', { type: 'user_message', message }),
    answer: (message) => record('event_msg', { type: 'agent_message', message }),
    bash: (cmd, output, exitCode) =>
      call(
        'function_call',
        { name: 'exec_command', arguments: JSON.stringify({ cmd }) },
        `Wall time: 0.01 seconds\nProcess exited with code ${exitCode}\nOutput:\n${output}`,
      ),
    write(file, content) {
      const input = `*** Begin Patch\n*** Add File: ${file}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch`;
      call('custom_tool_call', { name: 'apply_patch', input }, `Success. Updated the following files:\nA ${file}`);
    },
  });
}
