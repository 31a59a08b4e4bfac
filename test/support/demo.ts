import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { Failure } from '../../scripts/project';
import { beginObserving, finishObserving } from '../../core/evidence/observe';
import type { SavepointInput } from '../../core/savepoints/input';
import { saveSavepoint } from '../../core/savepoints/save';
import { applyPush, planPush } from '../../core/sharing/push';
import { passMinutes, startingMinutesAgo } from './demo-agents';
import { CART } from './demo-files';
import { addDiscounts, exploreShipping, questionThreshold } from './demo-sessions';
import { TestRepo } from './repo';

/**
 * Fills an empty folder with a shop's cart, part-way through its third feature: two commits, uncommitted work, and
 * the Checkpoints, Sessions and Savepoints made on the way. The last Savepoint is ready, and its tests were really run.
 */
export async function createDemo(folder: string) {
  if (homedir() === userInfo().homedir) {
    throw new Failure("The demo writes agents' transcripts, so it needs a temporary HOME.");
  }
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).length > 0) throw new Failure(`The demo needs an empty folder: ${folder}`);
  const shop = new TestRepo(folder);
  shop.git('init', '--quiet', '--initial-branch=main');
  shop.git('config', 'user.name', 'Cairn demo');
  shop.git('config', 'user.email', 'demo@example.invalid');
  await startingMinutesAgo(80, () => tellStory(shop));
  return shop;
}

async function tellStory(shop: TestRepo) {
  shop.commit(CART, 'Add a cart that totals its lines');
  await handOff(shop, {
    goal: 'Total a cart without rounding errors',
    currentState: 'The cart adds, merges and totals lines. Every amount is in whole cents.',
    nextAction: 'Add discount codes.',
    decisions: ['Amounts are integers, because 0.1 + 0.2 is not 0.3 in floating point.'],
    filesToInspectFirst: ['src/cart.js'],
  });

  await shop.checkpoint('Before discount codes');
  await addDiscounts(shop);
  await handOff(shop, {
    goal: 'Accept discount codes',
    currentState: 'Percentage and fixed codes work, and neither can take a total below zero.',
    nextAction: 'Charge for shipping.',
    failedApproaches: 'Discounting line by line: the rounded lines did not add up to the rounded total.',
    filesToInspectFirst: ['src/discounts.js', 'src/checkout.js'],
  });

  await share(shop);

  passMinutes(12);
  const session = await exploreShipping(shop);
  const askMore = await questionThreshold(shop);
  passMinutes(Infinity);
  await shop.checkpoint('Shipping rates, not yet in checkout');
  await handOff(
    shop,
    {
      goal: 'Ship orders over $50 for free',
      currentState: 'shippingFor() and its tests are written. Checkout does not call it yet.',
      nextAction: 'Add shipping to the total in src/checkout.js, after the discount.',
      decisions: ['The threshold applies to the discounted amount.'],
      risks: ['A discount code can take an order under the threshold, and so save almost nothing.'],
      observableCompletion: 'checkout() returns a shipping amount, and `node --test` passes.',
      filesToInspectFirst: ['src/shipping.js', 'src/checkout.js'],
    },
    session,
  );
  askMore();
}

/** Gives the demo a remote to push to and fetch from, which goes when the demo does. */
async function share(shop: TestRepo) {
  const remote = shop.path('.git/origin.git');
  shop.git('init', '--quiet', '--bare', remote);
  shop.git('remote', 'add', 'origin', remote);
  const repo = await shop.open();
  await applyPush(repo, await planPush(repo));
}

async function handOff(shop: TestRepo, input: SavepointInput, session?: string) {
  passMinutes(2);
  const repo = await shop.open();
  const observation = await beginObserving(repo, 'node --test', 'run');
  const { status, stdout } = spawnSync(process.execPath, ['--test'], { cwd: shop.root, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
  await finishObserving(repo, observation, status);

  const saved = await saveSavepoint(repo, input, { assertNoActiveCommands: true, session });
  assert.deepEqual(saved.reasons, []);
}
