import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cairnJson } from '../support/cli';
import { useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, type TestRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';
import { CursorTranscript } from '../support/transcripts/cursor';
import { writeTranscript } from '../support/transcripts/files';

const CLAUDE_NAMES = {
  sessionStart: 'SessionStart',
  beforeSubmitPrompt: 'UserPromptSubmit',
  stop: 'Stop',
  preCompact: 'PreCompact',
};

function hooksIn(file: string) {
  const path = join(process.env.HOME, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).hooks : {};
}

/** Runs what set-up wrote, from both agents' settings and outside the workspace, as Cursor documents it. */
class HookedCursor {
  readonly chat: CursorTranscript;
  private generation = randomUUID();

  constructor(readonly repo: TestRepo) {
    this.chat = new CursorTranscript(repo.root);
  }

  fire(event: string, fields: object = {}) {
    const { id, path } = this.chat;
    const input = JSON.stringify({
      conversation_id: id,
      session_id: id,
      generation_id: this.generation,
      model: 'composer-2',
      hook_event_name: event,
      cursor_version: '3.20.0',
      workspace_roots: [this.repo.root],
      transcript_path: existsSync(path) ? path : null,
      ...fields,
    });
    const theirs = hooksIn('.claude/settings.json')[CLAUDE_NAMES[event]]?.[0].hooks;
    return [...(hooksIn('.cursor/hooks.json')[event] ?? []), ...(theirs ?? [])]
      .map(({ command }) => execFileSync('sh', ['-c', command], { input, cwd: process.env.HOME, encoding: 'utf8' }))
      .flatMap((reply) => (reply ? JSON.parse(reply) : []));
  }

  prompt(prompt: string) {
    this.generation = randomUUID();
    const replies = this.fire('beforeSubmitPrompt', { prompt });
    this.chat.prompt(prompt);
    return replies;
  }

  write(name: string, contents: string) {
    this.chat.call('Write', { path: this.repo.path(name), contents });
    this.repo.write({ [name]: contents });
  }

  run(command: string) {
    this.chat.call('Shell', { command });
    const tool_output = JSON.stringify({ output: 'ok', exitCode: 0 });
    const call = { tool_name: 'Shell', tool_use_id: randomUUID(), tool_input: { command } };
    this.fire('postToolUse', { ...call, tool_output, duration: 1.5 });
  }

  stop(fields: object = {}) {
    this.chat.answer();
    const tokens = { input_tokens: 100, output_tokens: 20, cache_read_tokens: 30, cache_write_tokens: 10 };
    return this.fire('stop', { status: 'completed', loop_count: 0, ...tokens, ...fields });
  }
}

const USAGE = [{ model: 'composer-2', input: 60, output: 20, cacheRead: 30, cacheWrite: 10 }];

describe('Cursor', () => {
  useFreshHome();
  before(function () {
    skipOnWindows(this, 'it runs the hook lines in sh');
  });

  function connect(...agents: string[]) {
    const repo = tempRepo({ 'a.js': '' });
    cairnJson(repo, ['setup', '--agent', ...agents, '--apply']);
    return { repo, cursor: new HookedCursor(repo) };
  }

  for (const agents of [['cursor'], ['claude'], ['cursor', 'claude']])
    it(`has a turn recorded once, as its own, by the hooks of ${agents.join(' and ')}`, () => {
      const { repo, cursor } = connect(...agents);
      cursor.prompt('Add a greeting');
      cursor.write('greeting.js', 'export const greeting = "hello";\n');
      repo.write({ 'mine.txt': 'by hand' });
      cursor.stop();
      const ref = `refs/points/sessions/cursor/${cursor.chat.id}`;
      assert.equal(repo.git('for-each-ref', '--format=%(refname)', 'refs/points/sessions'), ref);
      assert.equal(repo.git('rev-list', '--count', ref), '1');
      const [{ title, agent, files, usage }] = cairnJson(repo, ['log', '--latest']);
      assert.deepEqual([title, agent, files, usage], ['Add a greeting', 'cursor', ['greeting.js'], USAGE]);
    });

  it('is briefed at the start, and with the first prompt after a compaction', () => {
    const { repo, cursor } = connect('cursor', 'claude');
    new HookedClaude(repo).turn('Plan the greeting');
    cairnJson(repo, ['resume', '--latest']);
    const briefings = cursor.fire('sessionStart').map((reply) => /Plan the greeting/.test(reply.additional_context));
    assert.deepEqual(briefings, [true]);
    assert.deepEqual(cursor.prompt('Write the farewell'), []);
    cursor.chat.call('Read', { path: 'a.js' });
    cursor.fire('preCompact');
    cursor.stop();
    const [briefing, ...others] = cursor.prompt('Go on');
    assert.match(briefing.additional_context, /Write the farewell/);
    assert.deepEqual(others, []);
  });

  it('is asked for a Milestone once its tests have passed, and commits it from its shell', () => {
    const { repo, cursor } = connect('cursor');
    cairnJson(repo, ['milestone', 'init', '--mode', 'smart']);
    repo.git('add', '-A');
    repo.git('commit', '--allow-empty', '-m', 'Choose a policy');
    cursor.prompt('Add a greeting');
    cursor.write('greeting.js', 'export const greeting = "hello";\n');
    cursor.run('npm test');
    const [{ followup_message }] = cursor.stop();
    cursor.chat.prompt(followup_message).call('Shell', { command: 'cairn milestone commit' });
    const env = { CURSOR_AGENT: '1', CURSOR_CONVERSATION_ID: cursor.chat.id };
    cairnJson(repo, ['milestone', 'commit', '-m', 'feat: add a greeting'], { env });
    assert.deepEqual(cursor.stop({ loop_count: 1 }), []);
    assert.equal(repo.git('show', '--format=', '--name-only'), 'greeting.js');
  });

  it('has its past turns imported, with the lines that they wrote', () => {
    const cursor = new HookedCursor(tempRepo({ 'a.js': '' }));
    cursor.chat.prompt('Add a greeting');
    cursor.write('greeting.js', 'export const greeting = "hello";\n');
    cursor.chat.answer().prompt('Explain it').answer();
    cairnJson(cursor.repo, ['import']);
    assert.deepEqual(
      cairnJson(cursor.repo, ['log', '--all'])
        .map(({ title }) => title)
        .sort(),
      ['Add a greeting', 'Explain it'],
    );
    assert.equal(cairnJson(cursor.repo, ['why', 'greeting.js:1']).prompt, 'Add a greeting');
  });

  it("hooks no tool but the shell, and gives the user's own hooks back", () => {
    const own = '{ "version": 1, "hooks": { "stop": [{ "command": "./mine.sh" }] } }\n';
    const path = writeTranscript('.cursor/hooks.json', own, process.env.HOME);
    const { repo } = connect('cursor');
    const { postToolUse, postToolUseFailure } = hooksIn('.cursor/hooks.json');
    assert.deepEqual([postToolUse[0].matcher, postToolUseFailure[0].matcher], ['Shell', 'Shell']);
    cairnJson(repo, ['setup', '--remove', '--apply']);
    assert.equal(readFileSync(path, 'utf8'), own);
  });
});
