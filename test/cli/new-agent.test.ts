import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';

const ROOT = join(__dirname, '../..');
const SETTINGS = '{\n  "theme": "dark"\n}\n';

/** A copy of the source, with one more folder and one more line. */
function sourceWithQuill(): string {
  const copy = tempFolder('source');
  for (const name of ['core', 'cli', 'skills', 'package.json', 'eslint.config.js', 'docs/commands.md'])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  cpSync(join(ROOT, 'test/support/quill'), join(copy, 'core/agents/quill'), { recursive: true });
  appendFileSync(join(copy, 'core/agents/list.ts'), "export { quill } from './quill/profile';\n");
  return copy;
}

describe('an agent that is one folder and one line', () => {
  let source: string;
  let cli: string;

  before(() => {
    source = sourceWithQuill();
    cli = join(source, 'dist/cli.js');
    buildSync({
      entryPoints: [join(source, 'cli/main.ts')],
      outfile: cli,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      loader: { '.md': 'text' },
    });
  });

  /** A user with Quill, connected to Cairn, in a repository. */
  function connectedUser() {
    const home = new TestRepo(tempFolder('home'));
    home.write({ '.quill/settings.json': SETTINGS });
    const repo = tempRepo({ 'cart.js': 'one\n' });
    const node = (args: string[], variables = {}) =>
      execFileSync(process.execPath, args, {
        cwd: repo.root,
        env: { ...process.env, HOME: home.root, USERPROFILE: home.root, ...variables },
        encoding: 'utf8',
        stdio: 'pipe',
      });
    const cairn = (...args: string[]) => node([cli, ...args]);
    const json = (args: string[], variables = {}) => JSON.parse(node([cli, '--json', ...args], variables));
    cairn('setup', '--agent', 'quill', '--apply');

    const chats = [];
    function openChat(id: string, folder = repo.root) {
      const fire = (handler: string, fields = {}) => {
        const script = 'JSON.stringify(require(process.argv[1])[process.argv[2]](JSON.parse(process.argv[3])))';
        const event = JSON.stringify({ quillChat: id, cwd: folder, ...fields });
        return JSON.parse(node(['-p', script, join(home.root, '.quill/plugins/cairn.js'), handler, event]));
      };
      const rows = [];
      const say = (role: string, text: string, at = Date.now(), isCommand?: true) => {
        if (rows.push({ at, role, text, isCommand }) === 1) chats.push({ id, folder, rows });
        home.write({ '.quill/store.json': JSON.stringify(chats) });
      };
      const turn = (prompt: string, files: Record<string, string>, answer: string) => {
        fire('asked', { prompt });
        say('user', prompt);
        say('assistant', './apply', Date.now(), true);
        repo.write(files);
        say('assistant', answer);
        fire('answered');
      };
      return { fire, say, turn };
    }
    return { home, cairn, json, openChat };
  }

  it('is set up, recorded, briefed, shown and removed', () => {
    const { home, cairn, json, openChat } = connectedUser();
    assert.match(cairn('status'), /Quill: connected \(user\), nothing recorded yet/);
    assert.ok(JSON.parse(home.read('.quill/settings.json')).mcpServers.cairn);
    assert.match(home.read('.quill/skills/cairn/SKILL.md'), /^name: cairn$/m);
    assert.deepEqual(json(['setup', '--agent', 'quill']).files, []);

    const [first, second] = [openChat('first'), openChat('second')];
    assert.deepEqual(first.fire('opened'), {});
    first.turn('Add a discount', { 'cart.js': 'two\n' }, 'Ten percent is taken off.');
    second.turn('Write a guide', { 'guide.md': 'Hello\n' }, 'The guide is there.');
    first.turn('Round the total', { 'total.js': 'round\n' }, 'It rounds to cents.');
    assert.match(cairn('status'), /Quill: connected \(user\), last recorded/);
    assert.equal(json(['status']).agents.at(-1).failure, null);

    const listed = json(['sessions']);
    assert.deepEqual(
      listed.map(({ agent, id, title, unsavedEvents }) => [agent, id, title, unsavedEvents]),
      [
        ['quill', 'first', 'Add a discount', 0],
        ['quill', 'second', 'Write a guide', 0],
      ],
    );
    assert.match(cairn('log', '--all'), /Round the total[^]*Write a guide/);
    const shown = cairn('show', listed[0].point);
    for (const part of [/Quill/, /It rounds to cents/, /total\.js/]) assert.match(shown, part);
    assert.doesNotMatch(shown, /guide|Ten percent/);

    assert.equal(json(['stash'], { QUILL_CHAT: 'second' }).session.id, 'second');
    cairn('resume');
    const { preface } = openChat('third').fire('opened');
    assert.match(preface, /Write a guide[^]*The guide is there/);
    assert.doesNotMatch(preface, /discount/);

    cairn('setup', '--remove', '--apply');
    assert.deepEqual(readdirSync(join(home.root, '.quill')).sort(), ['settings.json', 'store.json']);
    assert.equal(home.read('.quill/settings.json'), SETTINGS);
    assert.match(cairn('status'), /Quill: not connected/);
  });

  it('has each Session of its one file judged by itself', () => {
    const { json, openChat } = connectedUser();
    const [first, second] = [openChat('first'), openChat('second')];
    openChat('elsewhere', tempFolder()).say('user', 'Another project');
    const at = Date.now();
    first.say('user', 'Add a discount', at);
    second.say('user', 'Write a guide', at - 1000);
    const unsaved = () => json(['sessions']).map(({ id, unsavedEvents }) => [id, unsavedEvents]);
    assert.deepEqual(unsaved(), [
      ['first', 1],
      ['second', 1],
    ]);
    first.say('assistant', 'Written in the same millisecond.', at);
    assert.deepEqual(unsaved(), [
      ['first', 2],
      ['second', 1],
    ]);
  });

  it('may be named only in its folder, without a change to the lint rules', () => {
    const script = `
      const { Linter } = require('eslint');
      const { plugins } = require('./eslint.config.js').find((each) => each.plugins?.cairn);
      const config = { files: ['**/*.ts'], plugins, rules: { 'cairn/agent-names': 'error' } };
      const rulesBroken = ([file, text]) => new Linter().verify(text, config, require('node:path').resolve(file)).map(({ ruleId }) => ruleId);
      JSON.stringify(JSON.parse(process.argv[1]).map(rulesBroken))`;
    const refused = [
      ['core/points/a.ts', "agent === 'quill'"],
      ['cli/a.ts', 'insideQuill()'],
      ['extension/a.ts', 'env.QUILL_HOME'],
      ['webview-ui/a.ts', '/^(quill|other)$/'],
      ['language-server/a.ts', '// Quill does this.'],
      ['core/agents/claude/a.ts', "import '../quill/profile'"],
      ['core/agents/copilot/a.ts', "import '../vscode/profile'"],
      ['extension/a.ts', "agent === 'vscode'"],
      ['extension/a.ts', "// VS Code's chat does this."],
    ];
    const allowed = [
      ['core/agents/quill/a.ts', "agent === 'quill'"],
      ['core/agents/list.ts', "export { quill } from './quill/profile'"],
      ['core/agents/vscode/a.ts', "import '../copilot/profile'"],
      ['core/checkpoints/a.ts', 'listClaudekitStashes(tranquillity)'],
      ['extension/a.ts', "import * as vscode from 'vscode'; vscode.commands.executeCommand('vscode.open')"],
    ];
    const cases = JSON.stringify([...refused, ...allowed]);
    const { stdout, stderr } = spawnSync(process.execPath, ['-p', script, cases], { cwd: source, encoding: 'utf8' });
    assert.equal(stderr, '');
    assert.deepEqual(JSON.parse(stdout), [...refused.map(() => ['cairn/agent-names']), ...allowed.map(() => [])]);
  });
});
