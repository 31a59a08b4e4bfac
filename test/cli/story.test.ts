import assert from 'node:assert/strict';
import { join } from 'node:path';
import { publishedProject } from '../support/carried';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude, HookedCopilot } from '../support/hooked';
import { TestRepo } from '../support/repo';

const LINES = ['// Cart', 'price();', '', 'tax();', '', 'ship();', '', 'total();'];

/** The cart with a line added below each of the named ones. */
const cart = (added: Record<string, string>) =>
  LINES.flatMap((line) => [line, ...(added[line] ? [added[line]] : [])])
    .map((line) => `${line}\n`)
    .join('');

const DISCOUNT = { 'price();': 'applyDiscount(code);' };
const BY_HAND = { '// Cart': '// Amounts are in cents.' };
const LOGGING = { 'tax();': 'console.log(cart);' };
const ROUNDING = { 'total();': 'roundHalfEven(total);' };

describe('a piece of work, from the first prompt to another clone', function () {
  this.timeout(240_000);

  it('reverts the middle turn, explains lines, and carries on elsewhere without drift', () => {
    const { ours, remote } = publishedProject({ 'cart.js': cart({}) });
    const [claude, copilot] = [new HookedClaude(ours), new HookedCopilot(ours)];
    const first = claude.turn('Apply discount codes', { 'cart.js': cart(DISCOUNT) });
    ours.write({ 'cart.js': cart({ ...DISCOUNT, ...BY_HAND }) });
    const middle = copilot.turn('Log the cart', {
      'cart.js': cart({ ...DISCOUNT, ...BY_HAND, ...LOGGING }),
      'debug.js': 'dump();\n',
    });
    const last = claude.turn('Round the total', {
      'cart.js': cart({ ...DISCOUNT, ...BY_HAND, ...LOGGING, ...ROUNDING }),
      'round.js': 'export function roundHalfEven() {}\n',
    });

    cairnJson(ours, ['revert', middle, '--yes']);
    const wanted = cart({ ...DISCOUNT, ...BY_HAND, ...ROUNDING });
    assert.deepEqual([ours.read('cart.js'), ours.exists('debug.js')], [wanted, false]);

    const explain = (repo: TestRepo) =>
      [DISCOUNT, BY_HAND, ROUNDING].map((added) => {
        const line = wanted.split('\n').indexOf(Object.values(added)[0]) + 1;
        const { point, prompt } = cairnJson(repo, ['why', `cart.js:${line}`]);
        return [point, prompt];
      });
    const origins = [
      [first, 'Apply discount codes'],
      [null, null],
      [last, 'Round the total'],
    ];
    assert.deepEqual(explain(ours), origins);

    assert.equal(cairn(ours, ['run', '--', process.execPath, '--check', 'cart.js']).code, 0);
    const saved = cairn(ours, [
      ...['save', '--session', claude.id, '--assert-no-active-commands', '--goal', 'Finish the cart'],
      ...['--current-state', 'Discounts and rounding work', '--next-action', 'Test round.js'],
    ]);
    assert.equal(saved.code, 0, saved.stdout + saved.stderr);
    const asked = cairn(ours, ['push', '--with-files']);
    assert.equal(asked.code, 1);
    assert.match(asked.stderr, /modified cart.js\n {2}added +round.js\n.*--yes/s);
    assert.equal(remote.git('for-each-ref', 'refs/points', 'refs/point-files'), '');
    assert.equal(cairnJson(ours, ['push', '--with-files', '--yes']).pushed, true);

    const theirs = remote.clone();
    assert.match(cairn(theirs, ['fetch']).stdout, /master: created.*files of 1 Point/s);
    const side = new TestRepo(join(tempFolder(), 'cart'));
    const { points } = cairnJson(theirs, ['resume', '--worktree', side.root]);
    assert.deepEqual(
      points.map(({ kind }) => kind),
      ['turn', 'turn', 'savepoint'],
    );
    assert.deepEqual([side.read('cart.js'), side.read('round.js')], [wanted, ours.read('round.js')]);
    assert.equal(theirs.git('status', '--short'), '');
    const { resumeReady, drift, point } = cairnJson(side, ['load']);
    assert.deepEqual([resumeReady, drift, point], [true, [], points[2].id]);
    assert.deepEqual(explain(side), origins);
    assert.match(JSON.stringify(new HookedClaude(side).fire('start', { source: 'startup' })), /Test round\.js/);
  });

  it('rewinds with consent, and leaves a worktree to the next Session there, not to the calling one', () => {
    const { ours } = publishedProject({ 'cart.js': cart({}) });
    const claude = new HookedClaude(ours);
    const env = { CLAUDE_CODE_SESSION_ID: claude.id };
    const first = claude.turn('Apply discount codes', { 'cart.js': cart(DISCOUNT) });
    const second = claude.turn('Log the cart', { 'cart.js': cart(LOGGING) });
    const rewind = ['rewind', first, '--branch', 'retry'];
    assert.deepEqual(cairnJson(ours, [...rewind, '--dry-run']).written, ['cart.js']);
    assert.equal(cairn(ours, rewind).code, 1);
    assert.deepEqual([ours.read('cart.js'), cairnJson(ours, ['branch'])], [cart(LOGGING), []]);
    assert.match(cairn(ours, [...rewind, '--yes'], { env }).stdout, /1 file written.*This Session continues on retry/s);
    assert.equal(ours.read('cart.js'), cart(DISCOUNT));

    const side = new TestRepo(join(tempFolder(), 'side'));
    const made = cairn(ours, ['resume', second, '--branch', 'logging', '--worktree', side.root], { env });
    assert.match(made.stderr, /new Git branch logging.*next Session there continues on logging/s);
    assert.equal(side.read('cart.js'), cart(LOGGING));
    const other = new HookedClaude(side);
    other.fire('start', { source: 'startup' });
    other.turn('Log less');
    claude.turn('Round instead');
    assert.equal(cairnJson(side, ['stash']).branch, 'logging');
    assert.equal(cairnJson(ours, ['stash'], { env }).branch, 'retry');
  });
});
