import assert from 'node:assert/strict';
import type { Command as Program } from 'commander';
import { describeFailure, toolSentence } from '../../cli/mcp/failure';
import { TOOLS } from '../../cli/mcp/server';
import { createProgram } from '../../cli/program';
import { commandLine, isCommand, shellSentence, wordAdvice, type Action } from '../../core/platform/actions';
import { CairnError } from '../../core/platform/errors';
import { parseShellLine } from '../../core/platform/shell';
import { blockerSentence, recallBlocker } from '../../core/savepoints/write/readiness';
import { advise, buttonsFor } from '../../extension/ui/advice';
import manifest from '../../package.json';

/** Each action's arguments, in every form that is worded differently. `of` is the command whose flags a sentence names. */
const SAMPLES: Record<Action['action'], object[]> = {
  save: [{}],
  load: [{}],
  'write-input': [{}],
  'list-sessions': [{}],
  status: [{}],
  run: [{ command: 'COMMAND' }],
  stash: [{}],
  'create-checkpoint': [{}],
  'list-checkpoints': [{}],
  undo: [{}],
  'list-points': [{}],
  'list-notes': [{}],
  'list-branches': [{}],
  'resume-in-worktree': [{}],
  'push-files': [{}],
  show: [{ address: '4f2a9c1e:12' }],
  search: [{ text: 'two words' }],
  resume: [{}, { points: ['4f2a9c1e', '5e3b8d2f'], everything: true }],
  rewind: [{ point: '4f2a9c1e' }],
  revert: [{ point: '4f2a9c1e' }],
  'mark-conflicts': [{ of: 'revert', point: '4f2a9c1e' }],
  forget: [{ address: '4f2a9c1e:12' }],
  fetch: [{}, { remote: 'team', join: true }],
  'choose-mode': [{}, { mode: 'smart', byUser: true }],
  'commit-milestone': [{ message: 'MESSAGE' }],
  'revert-milestone': [{ commit: '4f2a9c1e' }],
  'list-milestones': [{}],
  connect: [{}, { agent: 'claude', scope: 'repo' }],
  disconnect: [{}],
  'install-hooks': [{}, { shared: true }],
  'uninstall-hooks': [{}],
  'git-init': [{}],
  'git-status': [{}],
  'add-remote': [{}],
  'name-repository': [{ of: 'status' }],
  'name-session': [{ of: 'stash' }],
  'name-transcript': [{ of: 'stash' }],
  'name-paths': [{}],
  'check-paths': [{}],
  'give-handoff': [{ of: 'save' }],
  replace: [{ of: 'save' }, { of: 'init-input' }],
  'choose-output': [{ of: 'save' }],
  'allow-redaction': [{ of: 'save' }],
  'give-part': ['goal', 'current-state', 'next-action'].map((part) => ({ of: 'save', part })),
  'confirm-idle': [{ of: 'save' }],
  'settle-checks': [{ of: 'save' }],
  'record-checks': [{}],
  'excuse-failure': [{}],
  'leave-commit': [{}, { instead: true }],
  'skip-hooks': [true, false].map((withFiles) => ({ of: 'push', remote: 'team', branch: 'master', withFiles })),
  'push-as-branch': [{ of: 'push', remote: 'origin', branch: 'master' }],
  'take-sessions': [{ of: 'push' }],
  'user-scope': [{ of: 'setup' }],
  'preview-again': [{}],
  'allow-writing': [{}],
  'name-agent': [{ of: 'setup', agents: ['claude'] }],
  'choose-remote': [{ of: 'push' }, { of: 'fetch', remotes: ['team'] }],
};

const ACTIONS = Object.entries(SAMPLES).flatMap(([action, forms]) =>
  forms.map((form) => ({ action, ...form }) as Action & { of?: string }),
);

/** The real program, in which a command that parses does nothing. */
async function parses(words: string[]): Promise<boolean> {
  let reached = false;
  const disarm = (command: Program): Program => {
    command.commands.forEach(disarm);
    command.exitOverride().configureOutput({ writeErr: () => undefined });
    return command.action(() => void (reached = true));
  };
  await disarm(await createProgram()).parseAsync(words, { from: 'user' });
  return reached;
}

describe('actions', () => {
  it('are spelled as command lines that parse', async () => {
    await assert.rejects(parses(['fetch', '--merge']));
    await assert.rejects(parses(['milestone', 'begin']));
    for (const line of ACTIONS.filter(isCommand).map(commandLine)) {
      const [program, ...words] = parseShellLine(line)[0].words;
      if (program !== 'git') assert.ok(program === 'cairn' && (await parses(words)), line);
    }
  });

  it('name only flags that their command has', async () => {
    const program = await createProgram();
    for (const action of ACTIONS.filter((each) => !isCommand(each))) {
      const options = program.commands.find((command) => command.name() === action.of)?.options ?? [];
      const known = [...program.options, ...options].map(({ long }) => long);
      for (const flag of shellSentence(action).match(/--[a-z-]+/g) ?? []) assert.ok(known.includes(flag), flag);
    }
  });

  it("keep a user's text as one word", () => {
    const remote = 'a b; rm x';
    assert.deepEqual(
      parseShellLine(commandLine({ action: 'fetch', remote })).map(({ words }) => words),
      [['cairn', 'fetch', '--remote', remote]],
    );
  });

  it('name only tools and arguments that the MCP server has', () => {
    for (const sentence of ACTIONS.map(toolSentence)) {
      const called = /call `(\w+)`/i.exec(sentence);
      const tools = TOOLS.filter(({ name }) => !called || name === called[1]);
      assert.ok(tools.length > 0, sentence);
      const quoted = [...sentence.replace(called?.[0] ?? '', '').matchAll(/`([^`]+)`/g)].map(([, code]) => code);
      for (const code of quoted.filter((each) => !/^(cairn|git) /.test(each)))
        assert.ok(
          tools.some(({ input }) => code.split(':')[0] in input),
          sentence,
        );
    }
  });

  it('are buttons for commands that exist, and need no shell in the editor', () => {
    const { commands, views } = manifest.contributes;
    const known = [
      ...commands.map(({ command }) => command),
      ...views.cairn.map(({ id }) => `${id}.focus`),
      ...['workbench.view.scm', 'git.addRemote'],
    ];
    for (const action of ACTIONS) {
      for (const [, command] of buttonsFor({ next: [action] }, '/shop')) assert.ok(known.includes(command), command);
      assert.doesNotMatch(advise({ next: [action] }), /cairn |--|the user/i);
    }
  });

  it('are worded by each host, after the prose', () => {
    const next: Action = { action: 'fetch', remote: 'team', join: true, lead: 'To join them' };
    const error = new CairnError('branch-diverged', 'Diverged.', { hint: 'Run `git log`, or wait.', next });
    const line = '`cairn fetch --join --remote team`';
    assert.equal(wordAdvice(error), `Run \`git log\`, or wait. To join them, run ${line}.`);
    assert.ok(describeFailure(error).endsWith(`wait. To join them, ask the user to run ${line}.`));
    assert.equal(advise(error), 'Run `git log`, or wait. To join them, use Fetch and Join.');
    assert.deepEqual(buttonsFor(error, '/shop'), [
      ['Fetch and Join', 'cairn.fetch', { root: '/shop', remote: 'team', join: true }],
    ]);
  });

  it('are left out of the editor where only a flag would help, and the prose stays', () => {
    assert.equal(advise({ hint: 'Move it.', next: [{ action: 'choose-output' }] }), 'Move it.');
    assert.equal(advise({ next: [{ action: 'name-repository' }] }), '');
    assert.equal(advise({}), '');
  });

  it('are passed over when only a newer Cairn knows them', () => {
    const stored = JSON.parse('{ "hint": "Wait.", "next": [{ "action": "teleport" }, { "action": "undo" }] }');
    assert.equal(wordAdvice(stored), 'Wait. Run `cairn undo`.');
    assert.deepEqual(buttonsFor(stored, '/shop'), [['Undo Last Restore…', 'cairn.undoRestore', { root: '/shop' }]]);
  });

  it("are read back from a Savepoint's blocker, whether or not the file spells a flag", () => {
    const blocker = { code: 'missing-goal', message: 'The goal is missing.' };
    const expected = { ...blocker, next: [{ action: 'give-part', part: 'goal' }] };
    assert.doesNotMatch(blockerSentence(blocker), /--/);
    for (const sentence of [blockerSentence(blocker), 'The goal is missing. Say it in a sentence, as with --goal.'])
      assert.deepEqual(recallBlocker(blocker.code, sentence), expected);
    assert.deepEqual(recallBlocker(blocker.code, 'Ask first.'), { code: blocker.code, message: 'Ask first.' });
  });
});
