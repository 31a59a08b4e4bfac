import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newTally } from '../../../core/agents/profile';
import { identifySession, readSession } from '../../../core/agents/read';
import { showPoint } from '../../../core/briefing/show';
import { addTombstones } from '../../../core/points/forgotten';
import { logPoints } from '../../../core/points/log';
import { POINT_REFS } from '../../../core/points/refs';
import { rewriteRefs } from '../../../core/points/rewrite';
import { describeUsage, modelOf, sumUsage } from '../../../core/points/usage';
import { importSession } from '../../../core/recording/import';
import { saveSession } from '../../../core/recording/save-session';
import { readLog } from '../../../core/workflows/log';
import { openReader, readHindsight } from '../../../core/workflows/reader/read';
import { tempFolder, useFreshHome } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { jsonLines, writeTranscript } from '../../support/transcripts/files';

const used = (model, input, output, cacheRead = 0, cacheWrite = 0) => ({ model, input, output, cacheRead, cacheWrite });
const sorted = (lists) => sumUsage(lists).sort((a, b) => a.model.localeCompare(b.model));
const at = (second) => new Date(Date.UTC(2026, 2, 1, 10, 0, second)).toISOString();
const dated = (records) => records.map((record, index) => ({ ...record, timestamp: at(index * 5) }));

function claudeRecords(cwd, sessionId = 'one') {
  const block = (id, output_tokens, content, model = 'large') => ({
    type: 'assistant',
    message: {
      id,
      model,
      content: [content],
      usage: { input_tokens: 10, output_tokens, cache_read_input_tokens: 100, cache_creation_input_tokens: 1 },
    },
  });
  const [thought, text] = [
    { type: 'thinking', thinking: 'Hm' },
    { type: 'text', text: 'Done.' },
  ];
  const write = { type: 'tool_use', id: 'call', name: 'Write', input: { file_path: join(cwd, 'a.js'), content: 'a' } };
  return dated([
    { type: 'user', message: { content: 'Add the cart' } },
    block('m1', 2, thought),
    block('m1', 5, text),
    block('m1', 40, write),
    { type: 'user', message: { content: 'Explain it' } },
    block('m2', 3, text, 'medium'),
    block('m2', 7, thought, 'medium'),
  ]).map((record, index) => ({ ...record, cwd, sessionId, uuid: `u${index}`, parentUuid: `u${index - 1}` }));
}
const [FIRST, SECOND] = [used('large', 10, 40, 100, 1), used('medium', 10, 7, 100, 1)];

function codexRecords(cwd, perCall) {
  const counts = (calls) => ({ input_tokens: 100 * calls, cached_input_tokens: 60 * calls, output_tokens: 9 * calls });
  const event = (payload) => ({ type: 'event_msg', payload });
  const total = (calls) =>
    event({ type: 'token_count', info: { total_token_usage: counts(calls), last_token_usage: counts(1) } });
  const call = (number) => [
    event({ type: 'agent_message', message: `Answer ${number}` }),
    ...(perCall ? [{ type: 'token_usage_record', payload: { response_id: `r${number}`, usage: counts(1) } }] : []),
    total(number),
    total(number),
  ];
  const turn = (model) => [
    { type: 'turn_context', payload: { model } },
    event({ type: 'user_message', message: model }),
  ];
  const header = { type: 'session_meta', payload: { id: 'one', cwd } };
  return dated([header, ...turn('large'), ...call(1), ...call(2), ...turn('medium'), total(2), ...call(3)]);
}

function copilotRecords(cwd, perCall) {
  const counts = (calls) => ({ inputTokens: 100 * calls, cacheReadTokens: 60 * calls, outputTokens: 9 * calls });
  const turn = (number) => [
    { type: 'user.message', data: { content: `Request ${number}` } },
    ...(perCall ? [{ type: 'session.usage_record', data: { usage: { model: 'large', ...counts(1) } } }] : []),
    { type: 'assistant.message', data: { content: 'Done.', model: 'large', outputTokens: 9 } },
    { type: 'session.shutdown', data: { modelMetrics: { large: { usage: counts(number) } } } },
  ];
  const compaction = { summaryContent: 'So far', compactionTokensUsed: { model: 'small', ...counts(1) } };
  return dated([
    { type: 'session.start', data: { sessionId: 'one', context: { cwd } } },
    ...turn(1),
    { type: 'session.compaction_complete', data: compaction },
    ...turn(2),
  ]).map((record, index) => ({ ...record, id: `e${index}` }));
}

function geminiRecords() {
  const answer = { id: 'a', type: 'gemini', model: 'large', content: 'Looking.' };
  const tokens = { input: 100, cached: 60, output: 9, thoughts: 4 };
  return dated([
    { sessionId: 'one', projectHash: 'hash' },
    { id: 'p', type: 'user', content: 'Add the cart' },
    answer,
    { ...answer, tokens },
    { ...answer, tokens, toolCalls: [{ id: 'call', name: 'glob', status: 'success' }] },
    { $rewindTo: 'p' },
    { id: 'q', type: 'user', content: 'Add the basket' },
    { ...answer, id: 'b', tokens },
  ]);
}

function editorRecords() {
  const request = (requestId) => ({ requestId, message: { text: 'Add the cart' }, modelId: 'vendor/large' });
  const turn = (index) => [
    { kind: 2, k: ['requests'], v: [request(`r${index}`)] },
    { kind: 2, k: ['requests', index, 'response'], v: [{ value: 'Done.' }] },
    { kind: 1, k: ['requests', index, 'result'], v: { usage: { promptTokens: 100, completionTokens: 9 } } },
  ];
  return [{ kind: 0, v: { sessionId: 'one', requests: [] } }, ...turn(0), ...turn(1)];
}

const CODEX = [used('large', 80, 18, 120), used('medium', 40, 9, 60)];
const COPILOT = [used('large', 80, 18, 120), used('small', 40, 9, 60)];
const CASES = {
  'Claude Code': [claudeRecords, [FIRST, SECOND]],
  Codex: [(cwd) => codexRecords(cwd, true), CODEX],
  'Codex with only running totals': [(cwd) => codexRecords(cwd, false), CODEX],
  'Copilot CLI': [(cwd) => copilotRecords(cwd, true), COPILOT],
  'Copilot CLI with only running totals': [(cwd) => copilotRecords(cwd, false), COPILOT],
  'Gemini CLI': [geminiRecords, [used('large', 80, 26, 120)]],
  'VS Code chat': [editorRecords, [used('large', 200, 18)]],
} as const;

async function read(path, position?) {
  const spent = [];
  const batches = readSession(await identifySession(path), position, newTally(), spent);
  let next = await batches.next();
  for (; !next.done; next = await batches.next()) spent.push(...next.value.flatMap((event) => event.spent ?? []));
  return { spent, position: JSON.parse(JSON.stringify(next.value)) };
}

const save = async (repo, path, request = {}) =>
  saveSession(await repo.open(), await identifySession(path), { kind: 'turn', ...request });
const manifestsOf = async (repo) =>
  (await logPoints(await repo.open(), { oldestFirst: true })).map(({ manifest }) => manifest);
const usageOf = async (repo) => (await manifestsOf(repo)).map(({ usage }) => usage);

describe('the models and tokens of Points', () => {
  useFreshHome();

  for (const [agent, [recordsIn, truth]] of Object.entries(CASES)) {
    it(`counts each token of ${agent} once, wherever a read ends`, async () => {
      const records = recordsIn('/shop');
      for (let cut = 1; cut <= records.length; cut++) {
        const path = writeTranscript('one.jsonl', records.slice(0, cut));
        const first = await read(path);
        appendFileSync(path, jsonLines(records.slice(cut)));
        assert.deepEqual(sorted([first.spent, (await read(path, first.position)).spent]), truth, `cut at ${cut}`);
      }
    });

    it(`adds up to the same for ${agent}, saved after each record or imported`, async () => {
      const [saved, imported] = [tempRepo(), tempRepo()];
      const path = writeTranscript('one.jsonl', []);
      for (const record of recordsIn(saved.root)) {
        appendFileSync(path, jsonLines([record]));
        await save(saved, path);
      }
      await save(saved, path, { kind: 'stash' });
      assert.deepEqual(sorted(await usageOf(saved)), truth);
      assert.ok((await manifestsOf(saved)).every(({ source }) => source.position));

      const session = await identifySession(writeTranscript('one.jsonl', recordsIn(imported.root)));
      await importSession(await imported.open(), { ...session, cwd: imported.root });
      assert.deepEqual(sorted(await usageOf(imported)), truth);
      assert.equal(modelOf((await manifestsOf(imported))[0]), 'large');
    });
  }

  it('gives a fork, a rewritten transcript and repeated records only what is new', async () => {
    const repo = tempRepo();
    const records = claudeRecords(repo.root);
    const path = writeTranscript('one.jsonl', records.slice(0, 4));
    await save(repo, path);
    await save(repo, writeTranscript('two.jsonl', claudeRecords(repo.root, 'two')));
    assert.deepEqual(await usageOf(repo), [[FIRST], [SECOND]]);

    const next = (uuid, second) => ({ ...records[4], uuid, parentUuid: uuid, timestamp: at(second) });
    writeFileSync(path, `\n${readFileSync(path, 'utf8')}${jsonLines([next('x', 50)])}`);
    await save(repo, path);
    appendFileSync(path, jsonLines([...records.slice(1, 4), next('y', 55)]));
    await save(repo, path);
    assert.deepEqual((await usageOf(repo)).filter(Boolean), [[FIRST], [SECOND]]);
  });

  it('does not take a running total for new tokens after a position that has no count', async () => {
    const records = codexRecords('/shop', false);
    const path = writeTranscript('one.jsonl', records.slice(0, 9));
    const { position } = await read(path);
    appendFileSync(path, jsonLines(records.slice(9)));
    const { spent } = await read(path, { ...position, file: { ...position.file, memory: {} } });
    assert.deepEqual(sorted([spent]), [CODEX[1]]);
  });

  it("includes a subagent's tokens, and names the main conversation's model though the subagent wrote more", async () => {
    const [repo, folder] = [tempRepo(), tempFolder()];
    const records = claudeRecords(repo.root);
    const subagents = join(folder, 'one', 'subagents');
    mkdirSync(subagents, { recursive: true });
    writeTranscript('agent-a.jsonl', records.slice(0, 4), subagents);
    await save(repo, writeTranscript('one.jsonl', records.slice(4), folder));
    assert.deepEqual(await usageOf(repo), [[SECOND, FIRST]]);
  });

  it("leaves out a guest's turns that worked elsewhere", async () => {
    const repo = tempRepo();
    const elsewhere = tempFolder();
    const records = claudeRecords(repo.root).map((record) => ({ ...record, cwd: elsewhere }));
    await save(repo, writeTranscript('one.jsonl', records), { worksHere: false });
    assert.deepEqual(await usageOf(repo), [[FIRST]]);
  });

  it("shows a turn's and its Session's, also in a log that is cut short, until the Session is forgotten", async () => {
    const repo = tempRepo();
    const opened = await repo.open();
    await importSession(opened, await identifySession(writeTranscript('one.jsonl', claudeRecords(repo.root))));
    for (const limit of [undefined, 1]) {
      const [{ model, usage, sessionUsage }] = (await readLog(opened, { all: true, limit })).rows;
      assert.deepEqual([model, usage, sorted([sessionUsage])], ['medium', [SECOND], [FIRST, SECOND]]);
    }
    const { id, markdown } = await showPoint(opened, 'claude/one');
    assert.match(markdown, /Used medium: 11 in, 7 out, 100 cached\n\nSession so far, .*: 22 in, 47 out, 200 cached/);
    assert.equal((await openReader(opened, id)).usage, 'medium: 11 in, 7 out, 100 cached');
    assert.match((await readHindsight(opened, id)).sessionUsage, /22 in, 47 out/);

    const tombstones = { sessions: ['claude/one'], events: [], quotations: [], titles: [], attachments: [] };
    await rewriteRefs(opened, POINT_REFS, await addTombstones(opened, tombstones));
    assert.deepEqual(await usageOf(repo), [undefined, undefined]);
  });

  it('words large counts briefly, and a model without tokens by its name', () => {
    assert.equal(describeUsage([used('large', 1234, 999_700, 56_400)]), 'large: 1.2k in, 1M out, 56k cached');
    assert.equal(describeUsage([used('large', 0, 0)]), 'large');
  });
});
