import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MB } from '../../core/platform/text';
import { tempFolder } from '../support/environment';
import { measureCairn } from '../support/cli';
import { tempRepo } from '../support/repo';
import { fakeDatabaseUrl } from '../support/secrets';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { cairnIn } from './commands';
import type { Benchmark, Command } from './measure';

const MEMORY_LIMIT_MB = 300;

const BARE_PARSE = `(async () => {
  const input = require('node:fs').createReadStream(process.argv[1]);
  for await (const line of require('node:readline').createInterface({ input })) JSON.parse(line);
})()`;

/** Real source code, which gives redaction as much to look at as a real Session does. */
const CORE = join(__dirname, '../../core');
const SOURCES = readdirSync(CORE, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => ({ name, text: readFileSync(join(CORE, name), 'utf8') }));

class BufferedTranscript extends ClaudeTranscript {
  private pending: string[] = [];
  turns = 0;

  override raw(record: object) {
    this.pending.push(`${JSON.stringify(record)}\n`);
    return this;
  }

  /** Claude Code writes each tool result twice: as the model saw it, and structured. */
  addTurn() {
    const { name, text } = SOURCES[this.turns++ % SOURCES.length]!;
    this.prompt(`Look at ${name}, and make step ${this.turns} of the checkout pass.`).think(text.slice(0, 600));
    this.tool('Read', { file_path: name }, text, { type: 'text', file: { filePath: name, content: text } });
    this.edit(name, text.slice(0, 300), text.slice(100, 400));
    const passed = `  ok ${this.turns} adds up the totals of a cart (3 ms)\n`.repeat(20);
    this.bash('npm test', this.turns % 50 === 0 ? `${passed}Connected to ${fakeDatabaseUrl()}` : passed);
    this.answer(`I changed ${name}, and the tests pass. The totals now round once, at the end.`);
    appendFileSync(this.path, this.pending.splice(0).join(''));
  }
}

function sessionOf(megabytes: number) {
  const repo = tempRepo({ 'app.ts': 'one' });
  const transcript = new BufferedTranscript(tempFolder(), repo.root);
  do transcript.addTurn();
  while (statSync(transcript.path).size < megabytes * MB);
  const stash = cairnIn(repo.root)('stash', '--session-file', transcript.path);
  const startOver = () => {
    rmSync(repo.path('.git'), { recursive: true });
    repo.git('init', '--quiet');
  };
  return { transcript, stash, startOver };
}

/** 2,000 turns in a home folder of their own, divided among this many Sessions. */
function pastOf(sessions: number, env: NodeJS.ProcessEnv) {
  const [repo, home] = [tempRepo({ 'app.ts': 'one' }), tempFolder()];
  let transcript: BufferedTranscript;
  for (let turn = 0; turn < 2000; turn++) {
    if (turn % (2000 / sessions) === 0)
      transcript = Object.assign(new BufferedTranscript(home, repo.root), { turns: turn });
    transcript.addTurn();
  }
  const before = () => {
    rmSync(repo.path('.git'), { recursive: true });
    repo.git('init', '--quiet');
  };
  const argv: Command['argv'] = ['env', `HOME=${home}`, ...cairnIn(repo.root)('import').argv];
  return { run: { argv, cwd: repo.root, before }, env: { ...env, HOME: home }, repo, transcript };
}

function peakMemory({ argv: [, , ...args], cwd }: Command, env: NodeJS.ProcessEnv) {
  const { code, stderr, peakMb } = measureCairn(cwd, args, { env });
  assert.equal(code, 0, stderr);
  return { subject: peakMb, baseline: MEMORY_LIMIT_MB, target: 1, unit: 'MB' };
}

export default {
  title:
    'importing 2,000 past turns; saving a Claude Code transcript against parsing its lines, and one more turn of 100 MB against 1 MB',
  *comparisons(env) {
    const [many, one] = [pastOf(200, env), pastOf(1, env)];
    yield { name: 'import 200 Sessions, against one', subject: many.run, baseline: [one.run], target: 2 };
    const whole = { ...cairnIn(one.repo.root)('stash', '--session-file', one.transcript.path), before: one.run.before };
    yield { name: 'the same, against one Point', subject: many.run, baseline: [whole] };
    many.run.before();
    yield { name: 'peak memory, 200 Sessions', ...peakMemory(cairnIn(many.repo.root)('import'), many.env) };

    const [small, large] = [sessionOf(1), sessionOf(100)];
    yield {
      name: 'import 100 MB',
      subject: { ...large.stash, before: large.startOver },
      baseline: [{ argv: [process.execPath, '--eval', BARE_PARSE, large.transcript.path] }],
      target: 3,
    };
    large.startOver();
    yield { name: 'peak memory, 100 MB', ...peakMemory(large.stash, env) };
    const oneMore = ({ stash, transcript }: typeof small) => ({ ...stash, before: () => transcript.addTurn() });
    yield { name: 'one more turn', subject: oneMore(large), baseline: [oneMore(small)], target: 1.3 };
    yield { name: 'peak memory, 1 GB', ...peakMemory(sessionOf(1024).stash, env) };
  },
} satisfies Benchmark;
