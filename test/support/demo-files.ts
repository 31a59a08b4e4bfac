// The demo project's files, a feature at a time.

export const CART = {
  '.gitignore': 'node_modules/\n',
  'README.md': `# Shop

A shop's cart and checkout. Every amount is in cents.

Run the tests with \`node --test\`.
`,
  'package.json': `{
  "name": "shop",
  "private": true,
  "type": "module",
  "scripts": {
    "test": "node --test"
  }
}
`,
  'src/cart.js': `/** A cart is a list of lines, each { sku, price, quantity }. */
export function addItem(cart, item, quantity = 1) {
  if (!cart.some((line) => line.sku === item.sku)) return [...cart, { ...item, quantity }];
  return cart.map((line) => (line.sku === item.sku ? { ...line, quantity: line.quantity + quantity } : line));
}

export function subtotal(cart) {
  return cart.reduce((sum, line) => sum + line.price * line.quantity, 0);
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addItem, subtotal } from '../src/cart.js';

const mug = { sku: 'mug', price: 1250 };

test('the same item twice is one line', () => {
  assert.deepEqual(addItem(addItem([], mug), mug, 2), [{ ...mug, quantity: 3 }]);
});

test('the subtotal counts every unit', () => {
  assert.equal(subtotal(addItem([], mug, 3)), 3750);
});
`,
};

export const DISCOUNTS = {
  'src/discounts.js': `const CODES = new Map([
  ['WELCOME10', (amount) => Math.round(amount / 10)],
  ['FIVEOFF', () => 500],
]);

export function discountFor(code, amount) {
  const discount = CODES.get(code.toUpperCase());
  if (!discount) throw new Error(\`Unknown discount code: \${code}\`);
  return Math.min(discount(amount), amount);
}
`,
  'src/checkout.js': `import { subtotal } from './cart.js';
import { discountFor } from './discounts.js';

export function checkout(cart, code) {
  const goods = subtotal(cart);
  const discount = code ? discountFor(code, goods) : 0;
  return { goods, discount, total: goods - discount };
}
`,
  'test/checkout.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkout } from '../src/checkout.js';

test('a percentage is rounded once, on the whole order', () => {
  assert.equal(checkout([{ sku: 'pen', price: 335, quantity: 3 }], 'welcome10').discount, 101);
});

test('a discount never exceeds the order', () => {
  assert.equal(checkout([{ sku: 'pen', price: 335, quantity: 1 }], 'FIVEOFF').discount, 335);
});
`,
};

export const SHIPPING = {
  'README.md': `${CART['README.md']}
Shipping costs $4.95, and is free for orders over $50.
`,
  'src/shipping.js': `const FLAT_RATE = 495;
const FREE_OVER = 5000;

export function shippingFor(amount) {
  return amount > FREE_OVER ? 0 : FLAT_RATE;
}
`,
  'test/shipping.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingFor } from '../src/shipping.js';

test('shipping is free only over $50', () => {
  assert.equal(shippingFor(5000), 495);
  assert.equal(shippingFor(5001), 0);
});
`,
};

/** The direction that is given up. */
export const WEIGHTS = {
  'src/weights.js': `const BANDS = [
  { grams: 500, price: 395 },
  { grams: 2000, price: 695 },
  { grams: Infinity, price: 1295 },
];

export const shippingByWeight = (grams) => BANDS.find((band) => grams <= band.grams).price;
`,
};
