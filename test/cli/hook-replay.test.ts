import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { streamHistory } from '../../core/points/events';
import { readActivity } from '../../core/recording/activity';
import { latestTurn } from '../../core/recording/turn';
import { listUnderWay } from '../../core/recording/under-way';
import { cairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';

const EVENTS = {
  start: /^sessionStart$/i,
  prompt: /^(UserPromptSubmit|BeforeAgent|userPromptSubmitted)$/,
  stop: /^(Stop|AfterAgent|agentStop)$/,
  compact: /^(preCompact|PreCompress|Interrupt)$/i,
  end: /^sessionEnd$/i,
};
const corpus = process.env.CAIRN_CORPUS;

(corpus ? describe : describe.skip)('the recorded hook payloads', () => {
  for (const agent of ['claude', 'codex', 'gemini', 'copilot']) {
    it(`of ${agent} record each turn once, and start one only for a person's prompt`, async function () {
      this.timeout(180_000);
      const recorded = join(corpus, 'agents/recorded', agent);
      const home = tempFolder('home');
      cpSync(join(recorded, 'main'), home, { recursive: true });
      const files = readdirSync(home, { recursive: true, encoding: 'utf8' }).map((name) => join(home, name));
      const tail = (path) => (agent === 'copilot' ? basename(dirname(path)) : '') + basename(path);
      const here = (path) => path && (files.find((file) => tail(file) === tail(path)) ?? join(home, basename(path)));
      const repo = tempRepo({ 'cart.js': '' });
      const baselines = new Set();

      for (const name of readdirSync(join(recorded, 'hooks')).filter((file) => /^[1-6]-/.test(file))) {
        for (const line of readFileSync(join(recorded, 'hooks', name), 'utf8')
          .trim()
          .split('\n')) {
          const { event: fired, stdin } = JSON.parse(line);
          const event = Object.keys(EVENTS).find((each) => EVENTS[each].test(fired));
          if (!event) continue;
          const paths = { transcript_path: here(stdin.transcript_path), transcriptPath: here(stdin.transcriptPath) };
          const input = JSON.stringify({ ...stdin, ...paths, cwd: repo.root });
          const { code, stdout, stderr } = cairn(repo, ['hook', event], { input, env: { COPILOT_HOME: home } });
          assert.deepEqual([code, stderr], [0, '']);
          assert.ok(
            stdout === '' ||
              stdout.includes('This Git branch has earlier work') ||
              (stdin.source === 'compact' && JSON.parse(stdout).hookSpecificOutput),
            stdout,
          );
          if (event === 'prompt') repo.write({ 'cart.js': `${name} ${stdin.prompt}` });
          if (event === 'stop') baselines.add(latestTurn(await repo.open()).baseline.checkpoint);
        }
      }

      const opened = await repo.open();
      const events = [];
      const tips = repo.git('for-each-ref', '--format=%(objectname)', `refs/points/sessions/${agent}`).split('\n');
      for await (const point of streamHistory(opened, tips)) events.push(...point.events);
      assert.equal(new Set(events.map(({ id }) => id)).size, events.length);
      for (const answer of ['FINAL-ONE', 'FINAL-TWO', 'FINAL-THREE: helper done']) {
        assert.equal(
          events.filter(({ type, role, text }) => type === 'message' && role === 'assistant' && text.startsWith(answer))
            .length,
          1,
        );
      }
      assert.doesNotMatch(JSON.stringify(events), /HIDDEN-REASONING|INJECTED-CONTEXT/);
      assert.equal(baselines.size, { claude: 5, codex: 5, gemini: 4, copilot: 4 }[agent]);
      assert.deepEqual([await listUnderWay(opened), readActivity(opened, agent).failure], [[], null]);
    });
  }
});
