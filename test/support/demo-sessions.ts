// The demo's conversations. They are made up, written in the agents' own formats, and saved as any Session is.

import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { saveSession } from '../../core/points/saving/save-session';
import { stash } from '../../core/points/saving/stash';
import { identifySession } from '../../core/sessions/read';
import { resume } from '../../core/workflows/resume';
import { DISCOUNTS, SHIPPING } from './demo-files';
import type { TestRepo } from './repo';
import { ClaudeTranscript } from './transcripts/claude';

/** Claude Code writes the discount codes, and the commit gets its Point. */
export async function addDiscounts(shop: TestRepo) {
  const chat = new ClaudeTranscript(homedir(), shop.root);
  chat.prompt('Add discount codes: WELCOME10 takes 10% off, and FIVEOFF takes $5 off.');
  chat.answer('I will discount each line, then add the lines up.');
  chat.bash('node --test', '✖ a percentage is rounded once, on the whole order\n  102 !== 101', 1);
  chat.answer('Three pens at $3.35 lose 34 cents each, which is a cent more than 10% of the order.');
  chat.prompt('No, never round line by line. Round once, on the whole order.');
  for (const [file, content] of Object.entries(DISCOUNTS)) chat.write(file, content);
  chat.bash('node --test', 'ℹ pass 4\nℹ fail 0');
  chat.answer('The discount is now rounded once, and cannot exceed the order.');

  const title = 'Apply discount codes at checkout';
  const commit = shop.commit(DISCOUNTS, title);
  const git = { head: commit, branch: 'main', commit };
  await saveSession(await shop.open(), await identifySession(chat.path), { kind: 'commit', title, git });
}

/** Two agents each try a way to charge for shipping, on a branch, and a third Session continues from both. */
export async function exploreShipping(shop: TestRepo) {
  const byWeight = codexSession(shop, [
    { user: 'Try charging for shipping by weight' },
    { command: 'grep -rn weight src test', output: '', exitCode: 1 },
    { agent: 'No item has a weight: a line is { sku, price, quantity }. Every product would need weighing first.' },
    { user: 'What could we do without weights?' },
    { agent: 'Count units instead. But ten pens would then cost more to ship than one mug, so I would not.' },
  ]);
  await saveFrom(shop, byWeight, ['master'], 'shipping/by-weight');

  const flat = new ClaudeTranscript(homedir(), shop.root);
  flat.prompt('Try a flat rate, free over $50');
  for (const [file, content] of Object.entries(SHIPPING)) flat.write(file, content);
  flat.bash('node --test', 'ℹ pass 5\nℹ fail 0');
  flat.answer('shippingFor() charges $4.95, and nothing over $50. An order of exactly $50 still pays.');
  shop.write(SHIPPING);
  await saveFrom(shop, flat.id, ['master'], 'shipping/flat-rate');

  const both = new ClaudeTranscript(homedir(), shop.root).turn(
    'Compare both ways and pick one',
    'The flat rate. It is written and tested, while charging by weight needs data that the shop does not have.',
  );
  await saveFrom(shop, both.id, ['shipping/flat-rate', 'shipping/by-weight'], 'master');
}

/** Leaves a Session for the user to save. */
export function startCheckout(shop: TestRepo) {
  codexSession(shop, [
    { user: 'Can a discount cost someone free shipping?' },
    { command: 'cat src/shipping.js', output: SHIPPING['src/shipping.js'], exitCode: 0 },
    {
      agent:
        'Yes. WELCOME10 takes a $50.10 order to $45.09, and with shipping that is $50.04: six cents saved, not $5.',
    },
  ]);
}

async function saveFrom(shop: TestRepo, session: string, points: string[], branch: string) {
  await resume(await shop.open(), { points, branch, session });
  await stash(await shop.open(), { session });
}

type Step = { user: string } | { agent: string } | { command: string; output: string; exitCode: number };

/** Writes a rollout where Codex would keep it, and returns the Session's id. */
function codexSession(shop: TestRepo, steps: Step[]) {
  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  const records = steps.flatMap((step, index): [string, object][] => {
    if ('user' in step) return [['event_msg', { type: 'user_message', message: step.user }]];
    if ('agent' in step) return [['event_msg', { type: 'agent_message', message: step.agent }]];
    const call_id = `call_${id.slice(0, 8)}${index}`;
    const output = `Wall time: 0.01 seconds\nProcess exited with code ${step.exitCode}\nOutput:\n${step.output}`;
    return [
      [
        'response_item',
        { type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: step.command }), call_id },
      ],
      ['response_item', { type: 'function_call_output', call_id, output }],
    ];
  });
  const lines = [['session_meta', { id, timestamp, cwd: shop.root }], ...records].map(
    ([type, payload]) => `${JSON.stringify({ timestamp, type, payload })}\n`,
  );
  const folder = join(homedir(), '.codex', 'sessions', ...timestamp.slice(0, 10).split('-'));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`), lines.join(''));
  return id;
}
