import { randomUUID } from 'node:crypto';
import { execFileSync } from 'node:child_process';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { cairnIn, NODE_START, setUp } from './commands';
import type { Benchmark, Command } from './measure';
import { EDITED_FILES, editFiles, largeRepository } from './repository';

const FILES = 50_000;

export default {
  title: `the stop hook against \`checkpoint create\`, with ${EDITED_FILES} of 50,000 files changed in the turn`,
  *comparisons(env) {
    setUp(env);
    const cwd = largeRepository(FILES, env);
    const cairn = cairnIn(cwd);
    const create = { ...cairn('checkpoint', 'create'), before: () => editFiles(cwd, FILES) };
    for (const megabytes of [0, 100]) {
      const transcript = new ClaudeTranscript(env.HOME, cwd);
      for (let turn = 0; turn < megabytes * 10; turn++) transcript.turn('Go on', 'Looked at it. '.repeat(7500));
      const hook = (event: string, fields: object): Command => ({
        ...cairn('hook', event),
        input: JSON.stringify({ session_id: transcript.id, transcript_path: transcript.path, cwd, ...fields }),
      });
      const before = () => {
        const { argv, input } = hook('prompt', { prompt: 'Rename the values', prompt_id: randomUUID() });
        execFileSync(argv[0], argv.slice(1), { cwd, env, input });
        editFiles(cwd, FILES);
        transcript.prompt('Rename the values').bash('./rename').answer('Renamed.');
      };
      const subject = { ...hook('stop', { last_assistant_message: 'Renamed.' }), before };
      yield {
        name: megabytes === 0 ? 'a new Session' : `a Session of ${megabytes} MB`,
        subject,
        baseline: [create],
        target: 1.6,
      };
    }
    // Without a payload the hook loads its code, a Checkpoint's included, asks Git for the settings, and ends.
    const loading = { ...cairn('hook', 'stop'), input: '' };
    yield { name: "loading alone / Node's start", subject: loading, baseline: [NODE_START], target: 1.25 };
  },
} satisfies Benchmark;
