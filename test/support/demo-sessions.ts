// The demo's conversations. They are made up, and recorded as any Session is.
import { recordCommit } from '../../core/history/commit-points';
import { claude, codex, passMinutes } from './demo-agents';
import { DISCOUNTS, SHIPPING, WEIGHTS } from './demo-files';
import type { TestRepo } from './repo';

const pick = (files: Record<string, string>, ...names: string[]) => ({
  write: Object.fromEntries(names.map((name) => [name, files[name]])),
});
const passing = (count: number) => ({ run: 'node --test', output: `ℹ pass ${count}\nℹ fail 0` });
const failing = (output: string) => ({ run: 'node --test', output, exitCode: 1 });

/** Claude Code writes the discount codes in three turns, and the commit gets its Point. */
export async function addDiscounts(shop: TestRepo) {
  const chat = claude(shop).from(['master'], 'master');
  const uncapped = DISCOUNTS['src/discounts.js'].replace('Math.min(discount(amount), amount)', 'discount(amount)');
  const byLine = DISCOUNTS['src/checkout.js'].replace(
    'discountFor(code, goods)',
    'cart.reduce((sum, line) => sum + discountFor(code, line.price) * line.quantity, 0)',
  );
  const [rounding] = DISCOUNTS['test/checkout.test.js'].split("\ntest('a discount never");
  await chat.turn(
    'Add discount codes: WELCOME10 takes 10% off, and FIVEOFF takes $5 off.',
    'I will discount each line, then add the lines up.',
    { write: { 'src/discounts.js': uncapped, 'src/checkout.js': byLine, 'test/checkout.test.js': rounding } },
    failing('✖ a percentage is rounded once, on the whole order\n  102 !== 101'),
    'Three pens at $3.35 lose 34 cents each, which is a cent more than 10% of the order.',
  );
  await chat.turn(
    'No, never round line by line. Round once, on the whole order.',
    pick(DISCOUNTS, 'src/checkout.js'),
    passing(3),
    'The discount is now rounded once.',
  );
  await chat.turn(
    'Keep the total from going below zero',
    pick(DISCOUNTS, 'src/discounts.js', 'test/checkout.test.js'),
    passing(4),
    '`discountFor()` now caps a discount at the amount, so FIVEOFF on one pen takes $3.35.',
  );
  passMinutes(3);
  shop.commit({}, 'Apply discount codes at checkout');
  await recordCommit(await shop.open());
}

/** Two agents each try a way to charge for shipping, on a branch, and a later Session continues from both. */
export async function exploreShipping(shop: TestRepo) {
  const weight = codex(shop).from(['master'], 'shipping/by-weight');
  await weight.turn(
    'Try charging for shipping by weight',
    { run: 'grep -rn weight src test', output: '', exitCode: 1 },
    { write: WEIGHTS },
    'No item has a weight: a line is `{ sku, price, quantity }`. I sketched the bands, but every product needs weighing.',
  );

  const flat = claude(shop).from(['master'], 'shipping/flat-rate');
  await flat.turn(
    'Try a flat rate, free over $50',
    'One rate and one threshold, both in cents like every other amount.',
    {
      write: {
        'src/shipping.js': SHIPPING['src/shipping.js'].replace('amount > FREE', 'amount >= FREE'),
        'test/shipping.test.js': SHIPPING['test/shipping.test.js'],
      },
    },
    failing('✖ shipping is free only over $50\n  0 !== 495'),
    'The test caught my boundary: **over** $50 does not include $50 itself.',
    pick(SHIPPING, 'src/shipping.js'),
    passing(5),
    `Shipping is $4.95, and free from $50.01:

\`\`\`js
export function shippingFor(amount) {
  return amount > FREE_OVER ? 0 : FLAT_RATE;
}
\`\`\`

An order of exactly $50 still pays. Checkout does not call \`shippingFor()\` yet.`,
  );

  const review = codex(shop).from(['master'], 'master');
  await review.turn(
    'Review the discount commit',
    { run: 'git show --stat --format=%s', output: shop.git('show', '--stat', '--format=%s') },
    'Nothing to fix. An unknown code throws, so whatever calls `checkout()` must catch that.',
  );
  await review.save('Discounts reviewed');

  await weight.turn(
    'What could we do without weights?',
    'Count units instead. But ten pens would then cost more to ship than one mug, so I would not.',
  );
  await flat.turn('Put the rate in the README', pick(SHIPPING, 'README.md'), 'The README now gives both amounts.');
  await weight.save('No product has a weight');
  shop.write({ 'src/weights.js': null });
  await flat.save('Flat rate passes its tests');

  const both = claude(shop).from(['master', 'shipping/flat-rate', 'shipping/by-weight'], 'master');
  await both.turn(
    'Compare both ways and pick one',
    'The flat rate. It is written and tested, while charging by weight needs data that the shop does not have.',
  );
  await both.save('Flat rate chosen over weights');
  return both.transcript.id;
}

/** Leaves a Session whose Points are loose, with a question that no hook has seen answered. */
export async function questionThreshold(shop: TestRepo) {
  const chat = codex(shop).from(['master'], 'master');
  await chat.turn(
    'Can a discount cost someone free shipping?',
    { run: 'cat src/shipping.js', output: SHIPPING['src/shipping.js'] },
    'Yes. WELCOME10 takes a $50.10 order to $45.09, and with shipping that is $50.04: six cents saved, not $5.',
  );
  await chat.turn(
    'Which orders end up paying more?',
    'None with WELCOME10, which saves at least $5.00 on an order over $50. Shipping takes back $4.95 of it.',
  );
  return () => {
    chat.transcript.prompt('And with FIVEOFF?');
    chat.transcript.bash('grep -n FIVEOFF src/discounts.js', "3:  ['FIVEOFF', () => 500],", 0);
    chat.transcript.answer('Between $50.01 and $55.00 it saves only five cents.');
  };
}
