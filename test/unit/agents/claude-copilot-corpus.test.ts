import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readTranscript } from '../../support/transcripts/read';

const corpus = process.env.CAIRN_CORPUS && join(process.env.CAIRN_CORPUS, 'agents');

interface Facts {
  events: number;
  /** How each prompt starts, and how the last answer does. */
  prompts: string[];
  answer: string;
  exitCodes?: (number | undefined)[];
  edited?: string[];
  subagents?: number;
  rewinds?: number;
  summaries?: number;
  forkedFrom?: string;
  unknown?: Record<string, number>;
  unreadable?: number;
}

const SHOP = ['Add a 10% discount', 'Now write the notes', 'Delegate to a helper'];
const SLOW = ['Say alpha', 'Say gamma', 'Run the slow job'];
const TRIMMED = '[trimmed for fixture]';
const edited = ['cart.js'];

/** By a pattern for the file's path. */
const FILES: Record<string, Facts> = {
  'claude/todowrite': { events: 6, prompts: ['Use the old todo'], answer: 'FINAL-TODO' },
  'claude/rewind': { events: 7, prompts: ['Say alpha', 'Say beta', 'Say gamma'], answer: 'FINAL-GAMMA', rewinds: 1 },
  'claude/slash-command': { events: 2, prompts: ['/demo ARG1'], answer: 'Nothing more' },
  'claude/main/.*a830fe9e': {
    events: 40,
    prompts: [...SHOP, '/compact', 'Continue after'],
    answer: 'FINAL-AFTER-COMPACT',
    exitCodes: [0, 3, undefined, 0, undefined],
    edited,
    subagents: 1,
    summaries: 1,
  },
  'claude/main/.*a51a394b': {
    events: 33,
    prompts: [...SHOP, 'Try another'],
    answer: 'FINAL-FORK',
    exitCodes: [0, 3, undefined, 0],
    edited,
    forkedFrom: 'a830fe9e',
  },
  'claude-code/agentsessions': {
    events: 25,
    prompts: ['Hello', TRIMMED, TRIMMED, TRIMMED],
    answer: TRIMMED,
    exitCodes: [undefined],
    subagents: 1,
    summaries: 1,
  },
  'cclog-edge-cases': {
    events: 12,
    prompts: ["Here's a", "Let's test", '/test-command --verbose', 'Testing special', 'wow error'],
    answer: 'I see the long',
    edited: ['complex_example.py'],
    unknown: { user: 2, unnamed: 1 },
    unreadable: 3,
  },
  'cclog-sidechain': { events: 8, prompts: [], answer: '## Summary', subagents: 1 },
  'codemie-9eda1058': {
    events: 15,
    prompts: ['show tools', 'explore more', 'what else?'],
    answer: 'Excellent!',
    edited: ['available-tools.md'],
  },
  'codemie-grow-turn1': {
    events: 16,
    prompts: ['@"solution-architect'],
    answer: 'The solution-architect',
    exitCodes: [0, 0, 0, 0, 0],
  },
  'codemie-grow-turn2': {
    events: 34,
    prompts: ['@"solution-architect'],
    answer: '## Summary',
    exitCodes: [0, 0, 0, 0, 0, 0],
    edited: ['.md'],
  },
  'gitai-thinking': { events: 5, prompts: ['add another hello'], answer: 'Done!', edited: ['index.ts'] },
  'viewer-medium': {
    events: 52,
    prompts: ['/orchestrator @CLAUDE.md を'],
    answer: 'CLAUDE.mdファイル',
    exitCodes: [0, 0, undefined, 0, 0],
    edited: ['CLAUDE.md', 'CLAUDE.md'],
    subagents: 2,
  },
  'copilot/main': {
    events: 28,
    prompts: [...SHOP, 'Continue after'],
    answer: 'FINAL-AFTER-COMPACT',
    exitCodes: [0, 3, 0, 0],
    edited,
    subagents: 1,
    summaries: 1,
  },
  'copilot/interactive-before': { events: 4, prompts: ['Say alpha', 'Say beta'], answer: 'FINAL-BETA' },
  'copilot/interactive/.*ca3db95d': { events: 9, prompts: SLOW, answer: 'FINAL-SLOW', exitCodes: [0], rewinds: 1 },
  'copilot/interactive/.*04b9d85f': {
    events: 10,
    prompts: [...SLOW, 'Continue after'],
    answer: 'FINAL-AFTER-COMPACT',
    exitCodes: [undefined],
    rewinds: 1,
    forkedFrom: 'ca3db95d',
  },
  'copilot-cli/agentsessions': {
    events: 16,
    prompts: ['List the files', TRIMMED],
    answer: TRIMMED,
    exitCodes: [undefined],
    subagents: 1,
  },
  'copilot-cli/lantern': { events: 4, prompts: ['Read src/orders.py'], answer: 'No matches were found' },
  'gitai-event-stream': { events: 7, prompts: ['Add a comment'], answer: "Now I'll apply", edited: ['main.ts'] },
};

describe('recorded and published transcripts of Claude Code and Copilot', () => {
  if (!corpus) return void it.skip('needs CAIRN_CORPUS');
  const files = readdirSync(corpus, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => /(claude|copilot|event-stream).*\.jsonl$/.test(file) && !/\/(hooks|subagents)\//.test(file));

  for (const file of files) {
    it(file, async () => {
      const facts = Object.entries(FILES).find(([pattern]) => new RegExp(pattern).test(file))?.[1];
      assert.ok(facts, 'no facts are listed for this file');
      const { session, events, tally } = await readTranscript(join(corpus, file));
      const ofType = (type: string) => events.filter((event) => event.type === type);
      const said = (role: string) => ofType('message').flatMap((event) => (event.role === role ? [event.text] : []));
      assert.equal(session.agent, file.includes('claude') ? 'claude' : 'copilot');
      assert.deepEqual(
        {
          events: new Set(events.map(({ id }) => id)).size,
          prompts: said('user').map((text, index) => text.slice(0, facts.prompts[index]?.length)),
          answer: said('assistant').at(-1)?.slice(0, facts.answer.length),
          exitCodes: ofType('tool_result').flatMap(({ tool }) => (tool?.command ? [tool.exitCode] : [])),
          edited: events
            .flatMap(({ tool }) => (tool?.edits ? (tool.paths ?? []) : []))
            .map((path, index) => path.slice(-(facts.edited?.[index]?.length ?? 0))),
          subagents: new Set(events.flatMap(({ subagent }) => subagent ?? [])).size,
          rewinds: ofType('rewind').length,
          summaries: ofType('summary').length,
          forkedFrom: session.forkedFrom?.slice(0, 8),
          unknown: tally.unknown,
          unreadable: tally.unreadable,
        },
        {
          exitCodes: [],
          edited: [],
          subagents: 0,
          rewinds: 0,
          summaries: 0,
          forkedFrom: undefined,
          unknown: {},
          unreadable: 0,
          ...facts,
        },
      );
      assert.doesNotMatch(
        JSON.stringify(events),
        /HIDDEN-REASONING|INJECTED-CONTEXT|<system-reminder>|Reasoning goes here/,
      );
    });
  }
});
