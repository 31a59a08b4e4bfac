import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../support/environment';
import { outline, readTranscript } from '../../support/transcripts/read';

function save(records: object[], path = join(tempFolder(), 'chat.jsonl')) {
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return path;
}
const said = (text: string) => ({ role: 'user', text });

describe('plain JSON Lines', () => {
  it('keeps messages and other objects, less system prompts and reasoning at any depth', async () => {
    const path = save([
      { role: 'system', content: 'HIDDEN' },
      { role: 'developer', content: 'HIDDEN' },
      said('Hi'),
      {
        role: 'assistant',
        reasoning_content: 'HIDDEN',
        content: [{ type: 'thinking', text: 'HIDDEN' }, { text: 'Hello' }],
      },
      { role: 'user', content: [{ type: 'tool_result', content: 'out' }] },
      { step: 1, thoughts: 'HIDDEN', messages: [{ role: 'system', content: 'HIDDEN' }] },
    ]);
    const { session, events } = await readTranscript(path);
    assert.deepEqual([session.agent, session.title], ['jsonl', 'Hi']);
    assert.deepEqual(outline(events), [
      'user: Hi',
      'assistant: Hello',
      'other: {"type":"tool_result","content":"out"}',
      'other: {"step":1,"messages":[]}',
    ]);
  });

  it('keeps a message that is said twice, and reads on with the rest', async () => {
    const first = await readTranscript(save([said('Yes'), said('Yes')]));
    const next = await readTranscript(
      save([said('Yes'), said('Yes'), said('Yes')], first.session.path),
      first.position,
    );
    assert.deepEqual([first.events.length, next.events.length, next.tally.restarted], [2, 1, false]);
    assert.equal(next.session.id, first.session.id);
    assert.deepEqual(next.position, (await readTranscript(first.session.path)).position);
  });

  it('notices one changed letter in the middle of a long file', async () => {
    const long = said('word '.repeat(30_000));
    const first = await readTranscript(save([long, said('a'), long]));
    const next = await readTranscript(save([long, said('b'), long], first.session.path), first.position);
    assert.equal(next.tally.restarted, true);
    assert.deepEqual(
      next.events.map(({ id }, index) => id === first.events[index]?.id),
      [true, false, true],
    );
  });

  it('reads a byte order mark, CRLF, trailing spaces and blank lines like a clean file', async () => {
    const clean = await readTranscript(save([said('a'), said('b')]));
    writeFileSync(clean.session.path, `\ufeff${JSON.stringify(said('a'))}  \r\n\r\n${JSON.stringify(said('b'))}`);
    const { session, events, tally } = await readTranscript(clean.session.path);
    assert.deepEqual([session.id, events, tally.unreadable], [clean.session.id, clean.events, 0]);
  });

  it('refuses JSON in another layout, of which some lines could be read', async () => {
    const path = save([]);
    const [a, b] = [JSON.stringify(said('a')), JSON.stringify(said('b'))];
    for (const [text, message] of [
      [`[${a},${b}]`, /is a JSON array/],
      [`\ufeff[\r\n  ${a},\r\n  ${b}\r\n]\r\n`, /is a JSON array/],
      [`{\n  "messages": [\n    ${a},\n    ${b}\n  ]\n}\n`, /spread over several lines/],
      [JSON.stringify(said('a'), null, 2).repeat(2), /spread over several lines/],
    ] as const) {
      writeFileSync(path, text);
      await assert.rejects(readTranscript(path), { code: 'not-json-lines', message });
    }
  });

  it('knows a role with spaces around it', async () => {
    const { events } = await readTranscript(save([' System ', 'user '].map((role) => ({ role, text: role.trim() }))));
    assert.deepEqual(outline(events), ['user: user']);
  });

  it('drops the reasoning with which an open model starts its answer', async () => {
    const answers = ['<think>HIDDEN</think>\nHello', '<think>HIDDEN, cut off', 'Use <think>tags</think>'];
    const { events } = await readTranscript(save(answers.map((content) => ({ role: 'assistant', content }))));
    assert.deepEqual(outline(events), ['assistant: Hello', 'assistant: Use <think>tags</think>']);
  });

  it('reads times as loggers write them', async () => {
    const times = ['2026-01-02 03:04:05.000Z', 1767323045, 1767323045000, 12.5, 1e300];
    const { events } = await readTranscript(save(times.map((timestamp) => ({ ...said('Hi'), timestamp }))));
    assert.deepEqual(
      events.map(({ at }) => at),
      [...Array(3).fill('2026-01-02T03:04:05.000Z'), undefined, undefined],
    );
  });
});
