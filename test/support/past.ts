import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './environment';
import { TestRepo, tempRepo } from './repo';
import { ClaudeTranscript } from './transcripts/claude';
import { codex } from './transcripts/codex';
import { writeTranscript } from './transcripts/files';
import { gemini } from './transcripts/gemini';

export const CART = `import { roundHalfEven } from './money.js';

export function total(cart, code) {
  const sum = cart.items.reduce((all, item) => all + item.price, 0);
  const discounted = applyDiscount(sum, code);
  return roundHalfEven(discounted);
}
`;
export const MONEY = `export function roundHalfEven(cents) {
  return 2 * Math.round(cents / 2);
}
`;
export const RECEIPT = `export const receipt = (order) => \`Thank you, \${order.customer}\`;\n`;

/** A project that three agents worked on before Cairn was there: four turns, in the transcripts under `home`. */
export function projectWithPast(home = process.env.HOME, repo = tempRepo()) {
  repo.commit({ 'src/cart.js': CART, 'src/money.js': MONEY, 'src/receipt.js': RECEIPT }, 'Start the shop');

  const claude = Object.assign(new ClaudeTranscript(home, repo.root), { daysAgo: 20, gitBranch: 'main' });
  const first = CART.replace(/ {2}const discounted.*\n/, '').replace('(discounted)', '(sum)');
  claude.prompt('Add up the cart').write('src/cart.js', first).answer('The cart adds up.');
  Object.assign(claude, { daysAgo: 19, gitBranch: 'discounts' });
  claude.prompt('Let customers enter a discount code');
  claude.edit(
    'src/cart.js',
    'return roundHalfEven(sum);',
    'const discounted = applyDiscount(sum, code);\n  return roundHalfEven(discounted);',
  );
  claude.answer('Codes apply before rounding.');

  const id = randomUUID();
  const changes = { [repo.path('src/money.js')]: { type: 'add', content: MONEY } };
  const records = [
    codex.header(id, repo.root, { git: { branch: 'main' } }),
    codex.prompt('u1', "Use banker's rounding for money"),
    codex.item('FileChange', 'f1', { changes, status: 'completed' }),
    codex.answer('a1', 'Halves now round to the even cent.'),
  ];
  writeTranscript(join('.codex/sessions/2026/03/01', codex.name(id)), records, home);

  const args = { file_path: repo.path('src/receipt.js'), content: RECEIPT };
  const call = { ...gemini.shell('c1', 'Successfully created and wrote to new file.'), name: 'write_file', args };
  writeTranscript('.gemini/tmp/shop/.project_root', repo.root, home);
  const chat = [
    gemini.header(randomUUID()),
    gemini.prompt('u1', 1, 'Thank the customer on the receipt'),
    { ...gemini.answer('m1', 2, ''), toolCalls: [call] },
    gemini.answer('a1', 3, 'The receipt says thank you.'),
  ];
  writeTranscript('.gemini/tmp/shop/chats/session-1.jsonl', chat, home);
  return { repo, claude };
}

/** A program on a PATH of its own that stands for an agent. It notes its prompt, and copies the briefing that it names. */
export function standInAgent(name: string, exitCode = 0) {
  const folder = new TestRepo(tempFolder('bin'));
  folder.write({
    [name]: `#!/bin/sh
printf '%s\\n' "$@" > "\${0%/*}/prompt"
cat .savepoint/briefings/*.md > "\${0%/*}/briefing"
exit ${exitCode}
`,
  });
  chmodSync(folder.path(name), 0o755);
  return { folder, env: { PATH: `${folder.root}:${process.env.PATH}` } };
}
