import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { beginObserving, finishObserving } from '../../core/evidence/observe';
import { CairnError } from '../../core/platform/errors';
import type { SavepointInput } from '../../core/savepoints/input';
import { saveSavepoint } from '../../core/savepoints/save';
import { CART, DISCOUNTS, SHIPPING } from './demo-files';
import { TestRepo } from './repo';

/**
 * Fills an empty folder with a shop's cart, part-way through its third feature: two commits, uncommitted work, and
 * the Checkpoints and Savepoints made on the way. The last Savepoint is ready, and its tests were really run.
 */
export async function createDemo(folder: string) {
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).length > 0) throw new CairnError('not-empty', `The demo needs an empty folder: ${folder}`);
  const shop = new TestRepo(folder);
  shop.git('init', '--quiet', '--initial-branch=main');
  shop.git('config', 'user.name', 'Cairn demo');
  shop.git('config', 'user.email', 'demo@example.invalid');

  shop.commit(CART, 'Add a cart that totals its lines');
  await handOff(shop, {
    goal: 'Total a cart without rounding errors',
    currentState: 'The cart adds, merges and totals lines. Every amount is in whole cents.',
    nextAction: 'Add discount codes.',
    decisions: ['Amounts are integers, because 0.1 + 0.2 is not 0.3 in floating point.'],
    filesToInspectFirst: ['src/cart.js'],
  });

  await shop.checkpoint('Before discount codes');
  shop.commit(DISCOUNTS, 'Apply discount codes at checkout');
  await handOff(shop, {
    goal: 'Accept discount codes at checkout',
    currentState: 'Percentage and fixed codes work, and neither can take a total below zero.',
    nextAction: 'Charge for shipping.',
    failedApproaches: 'Discounting line by line: the rounded lines did not add up to the rounded total.',
    filesToInspectFirst: ['src/discounts.js', 'src/checkout.js'],
  });

  shop.write(SHIPPING);
  await shop.checkpoint('Shipping rates, not yet in checkout');
  await handOff(shop, {
    goal: 'Ship orders over $50 for free',
    currentState: 'shippingFor() and its tests are written. Checkout does not call it yet.',
    nextAction: 'Add shipping to the total in src/checkout.js, after the discount.',
    decisions: ['The threshold applies to the discounted amount.'],
    risks: ['A discount code can take an order under the threshold, and so raise its total.'],
    observableCompletion: 'checkout() returns a shipping amount, and `node --test` passes.',
    filesToInspectFirst: ['src/shipping.js', 'src/checkout.js'],
  });
  return shop;
}

async function handOff(shop: TestRepo, input: SavepointInput) {
  const repo = await shop.open();
  const observation = await beginObserving(repo, 'node --test', 'run');
  const { status, stdout } = spawnSync(process.execPath, ['--test'], { cwd: shop.root, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
  await finishObserving(repo, observation, status);

  const saved = await saveSavepoint(repo, input, { assertNoActiveCommands: true });
  assert.deepEqual(saved.reasons, []);
}
