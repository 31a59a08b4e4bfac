import fc from 'fast-check';
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_LINE_BYTES } from '../../../core/agents/files';
import { identifySession } from '../../../core/agents/read';
import type { SessionEvent } from '../../../core/agents/session';
import { tempFolder } from '../../support/environment';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { outline, readTranscript } from '../../support/transcripts/read';

const seed = 4;
const start = () => new ClaudeTranscript(tempFolder('home'), '/work/shop');

const SAMPLES: Record<string, () => string> = {
  'Claude Code'() {
    const log = start().turn('Añade 🎉\u2028ya', '好');
    const call = log.call('Bash', { command: 'cat .env' });
    log.bash('npm test', 'failed', 1).result(call, 'MODE=plum').edit('a.ts', '1', '2').answer('Done');
    const place = log.tip;
    log.turn('Two', '2').tip = place;
    log
      .turn('Three', '3')
      .prompt('Part', { isSidechain: true, parentUuid: null })
      .prompt('More', { isSidechain: true });
    log.record({ type: 'attachment', attachment: { type: 'queued_command', prompt: 'Queued' } });
    return log.compact('Summary').prompt('<bash-input>ls</bash-input>').prompt('<bash-stdout>a</bash-stdout>').path;
  },
  'Copilot CLI'() {
    const log = new CopilotTranscript(tempFolder('home'), '/work/shop').turn('Añade 🎉', '好');
    log.tool('bash', { command: 'npm test' }, { shellExecution: { exitCode: 1 }, result: { content: 'failed' } });
    return log.record('hook.end', { output: { decision: 'block', reason: 'Save' } }).turn('Save', 'Saved').path;
  },
  'plain JSON Lines'() {
    const path = join(tempFolder(), 'chat.jsonl');
    writeFileSync(
      path,
      '{"role":"user","text":"🎉"}\r\n{"step":1}\n{"role":"assistant","content":[{"text":"好"}]}\n'.repeat(3),
    );
    return path;
  },
};

/** Every place in a JSON value, as the object that holds it and its key. */
function placesIn(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])]);
}
const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }))), {
  minLength: 1,
  maxLength: 30,
});
function damaged<T>(value: T, changes: [number, unknown][]): T {
  const copy = structuredClone(value);
  const places = placesIn(copy);
  for (const [index, replacement] of changes) {
    const [holder, key] = places[index % places.length]!;
    holder[key] = replacement;
  }
  return copy;
}

describe('reading a transcript', () => {
  for (const [name, write] of Object.entries(SAMPLES)) {
    it(`${name}: gives the same events at any byte boundaries as in one read`, async () => {
      const { session, events } = await readTranscript(write());
      const bytes = readFileSync(session.path);
      assert.ok(events.length >= 6);
      const property = fc.asyncProperty(
        fc.array(fc.nat(bytes.length), { minLength: 1, maxLength: 12 }),
        async (cuts) => {
          const pieces: SessionEvent[] = [];
          let position: unknown;
          for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
            writeFileSync(session.path, bytes.subarray(0, cut));
            const read = await readTranscript(session, position);
            assert.deepEqual([read.tally.restarted, read.tally.unreadable], [position === undefined, 0]);
            pieces.push(...read.events);
            position = read.position;
          }
          assert.deepEqual(pieces, events);
        },
      );
      await fc.assert(property, { seed, numRuns: 40 });
    });

    it(`${name}: survives any value in any place of a record or a position`, async () => {
      const { session, position } = await readTranscript(write());
      const original = readFileSync(session.path, 'utf8');
      const records = original
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line) as unknown);
      const property = fc.asyncProperty(damage, async (changes) => {
        writeFileSync(session.path, original + original);
        await readTranscript(session, damaged(position, changes.slice(0, 2)));
        writeFileSync(
          session.path,
          damaged(records, changes)
            .map((record) => `${JSON.stringify(record)}\n`)
            .join(''),
        );
        await identifySession(session.path).catch((error: Error) =>
          assert.equal(error.name, 'CairnError', error.stack),
        );
        for (const { id, text } of (await readTranscript(session)).events) assert.ok(id && typeof text === 'string');
      });
      await fc.assert(property, { seed, numRuns: 150 });
    });
  }

  it('reads a 20 MB line, and counts one past the limit', async () => {
    const log = start().prompt([
      { type: 'image', source: { media_type: 'image/png', data: 'A'.repeat(20 * 2 ** 20) } },
    ]);
    log
      .bash('shot', `data:image/png;base64,${'A'.repeat(20 * 2 ** 20)}`)
      .answer('x'.repeat(MAX_LINE_BYTES))
      .answer('After');
    const { events, tally } = await readTranscript(log.path);
    assert.deepEqual(outline(events), [
      'user: [image/png, 15 MB]',
      'tool_call: shot',
      'tool_result: [image/png, 15 MB]',
      'assistant: After',
    ]);
    assert.equal(tally.unreadable, 1);
  });

  it('counts damaged records, and leaves an unfinished one for the next read', async () => {
    const log = start().prompt('One');
    appendFileSync(log.path, `{"type":"user",\n${'{"a":'.repeat(201)}1${'}'.repeat(201)}\n\0\0\0\0`);
    const whole = readFileSync(log.answer('1').prompt('Two').path);
    writeFileSync(log.path, whole.subarray(0, -9));
    const first = await readTranscript(log.path);
    assert.deepEqual([outline(first.events), first.tally.unreadable], [['user: One', 'assistant: 1'], 3]);
    writeFileSync(log.path, whole);
    const next = await readTranscript(log.path, first.position);
    assert.deepEqual([outline(next.events), next.tally.unreadable], [['user: Two'], 0]);
  });

  it('limits nesting, not the brackets inside strings', async () => {
    const text = '\\"{['.repeat(300) + '\\';
    assert.equal((await readTranscript(start().prompt(text).path)).events[0]?.text, text);
  });

  it('keeps line separators, and emoji across every read boundary', async () => {
    const text = `a\u2028b\u2029${'🎉x'.repeat(300_000)}`;
    assert.ok((await readTranscript(start().prompt(text).path)).events[0]?.text === text);
  });

  it('keeps text and paths out of a position', async () => {
    const log = start().prompt('plum');
    log.call('Bash', { command: 'plum' });
    log.subagent('a1').prompt('plum');
    assert.doesNotMatch(JSON.stringify((await readTranscript(log.path)).position), /plum|shop|home/);
  });
});
