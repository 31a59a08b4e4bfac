import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/environment';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { cairnIn } from './commands';
import type { Benchmark, Command } from './measure';

const FILE = 'f001.js';
const UNTESTED = ['--project-status', 'not-run-justified', '--reason', 'Too slow', '--next-validation', 'npm test'];

/** What is timed in one generated repository, by name. `sizes` are those of `year.py`. */
function commandsIn(script: string, sizes: string[], env: NodeJS.ProcessEnv): Record<string, Command> {
  const folder = tempFolder('year');
  const [home, cwd] = [join(folder, 'h'), join(folder, 'r')];
  execFileSync('python3', [script, folder, ...sizes]);
  const atHome = ({ argv }: Pick<Command, 'argv'>): Command => ({ argv: ['env', `HOME=${home}`, ...argv], cwd });
  const cairn = (...args: string[]) => atHome(cairnIn(cwd)(...args));
  const git = (...args: string[]) => atHome({ argv: ['git', ...args] });
  const run = ({ argv: [file, ...args], input }: Command) =>
    execFileSync(file, args, { cwd, env, input, stdio: 'pipe' });
  const remote = join(folder, 'remote.git');
  const setUp = [
    ...[git('config', 'user.name', 'Bench'), git('config', 'user.email', 'bench@example.invalid')],
    ...[git('clone', '--quiet', '--bare', '.', remote), git('remote', 'add', 'origin', remote)],
    git('push', '--quiet', 'origin', 'refs/points/heads/master'),
    ...[
      cairn('setup', '--apply'),
      cairn('hooks', 'install'),
      cairn('fetch'),
      cairn('status'),
      cairn('search', 'first'),
    ],
  ];
  setUp.forEach(run);

  let transcript = new ClaudeTranscript(home, cwd);
  const begin = () => void (transcript = new ClaudeTranscript(home, cwd));
  const hook = (event: string, before: () => void, fields = {}): Command => ({
    ...cairn('hook', event),
    before,
    get input() {
      return JSON.stringify({
        session_id: transcript.id,
        transcript_path: transcript.path,
        cwd,
        prompt_id: randomUUID(),
        ...fields,
      });
    },
  });
  const nothing = () => undefined;
  const work = () => {
    run(hook('prompt', nothing, { prompt: 'Add a line' }));
    const call = transcript.prompt('Add a line').call('Bash', { command: './add' });
    appendFileSync(join(cwd, 'f002.js'), `const line${randomUUID().slice(0, 8)} = 1;\n`);
    transcript.result(call, '').answer('Added.');
  };
  const turn = () => void [work(), run(hook('stop', nothing))];
  const twoPoints = () => void [run(cairn('push', '--yes')), turn(), run(cairn('stash'))];
  return {
    status: cairn('status'),
    'log, first page': cairn('log', '-n', '20'),
    'sessions, first page': cairn('sessions'),
    resume: cairn('resume', '--peek'),
    why: cairn('why', `${FILE}:41`),
    blame: cairn('blame', FILE),
    'search, common': cairn('search', 'cart total'),
    'search, rare': cairn('search', 'Turn 77:'),
    'resume --about a file': cairn('resume', '--about', FILE),
    'resume --about a topic': cairn('resume', '--about', 'retry queue'),
    'start hook': hook('start', begin, { source: 'startup' }),
    'prompt hook': hook('prompt', turn, { prompt: 'Go on' }),
    'stop hook': hook('stop', work),
    "stop hook, a Session's first": hook('stop', () => void [begin(), work()]),
    'start hook after a compaction': hook('start', turn, { source: 'compact' }),
    'end hook': hook('end', turn),
    'git commit': { ...git('commit', '--quiet', '--all', '-m', 'Add a line'), before: turn },
    "git commit, a person's": {
      ...git('commit', '--quiet', '--all', '-m', 'Mine'),
      before: () => appendFileSync(join(cwd, 'f003.js'), '// Mine.\n'),
    },
    stash: { ...cairn('stash'), before: turn },
    save: { ...cairn('save', '--next-action', 'Run the tests', ...UNTESTED), before: turn },
    'push of two Points': { ...cairn('push', '--yes'), before: twoPoints },
  };
}

export default {
  title: 'a year of use (2,000 Sessions, 22,000 Points, 3,000 other transcripts) against 20 Sessions',
  *comparisons(env) {
    if (!process.env.CAIRN_CORPUS) return console.log('  It needs year.py, from CAIRN_CORPUS.');
    const script = join(process.env.CAIRN_CORPUS, 'year.py');
    const [year, start] = [[], ['20', '100', '0']].map((sizes) => commandsIn(script, sizes, env));
    for (const [name, subject] of Object.entries(year))
      yield { name, subject, baseline: [start[name]], target: /^search|--about/.test(name) ? 3 : 1.3 };
  },
} satisfies Benchmark;
