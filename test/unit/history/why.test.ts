import assert from 'node:assert/strict';
import { applyForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { whyLine } from '../../../core/history/blame';
import { reviewRange } from '../../../core/workflows/review';
import { tempRepo } from '../../support/repo';
import { fakeToken } from '../../support/secrets';
import { dropCheckpoints, turnIn } from '../../support/turns';

/** The prompt behind each line of a file, or `-`. */
async function blame(repo, file: string, text?: string) {
  const open = await repo.open();
  const lines = (text ?? repo.read(file)).trimEnd().split('\n');
  const prompts: string[] = [];
  for (let line = 1; line <= lines.length; line++)
    prompts.push((await whyLine(open, { file, line, text }))?.prompt ?? '-');
  return prompts.join('');
}

/** The answer must not depend on whether the turns' versions of the file still exist. */
async function assertBlame(repo, file: string, expected: string) {
  assert.equal(await blame(repo, file), expected);
  dropCheckpoints(repo);
  assert.equal(await blame(repo, file), expected, 'without Checkpoints');
}

const fn = (name: string) => `function ${name}(x) {\n  return x;\n}\n\n`;

describe('why a line is there', () => {
  it("keeps a line's author when a formatter picks other marks or brackets", async () => {
    const repo = tempRepo({});
    const written = 'const ids = items.map(item => item.id)\n* the first item\nSome *stressed* words.\n|-|-|\n';
    await turnIn(repo, 'A', { a: written });
    repo.write({
      a: 'const ids = items.map((item) => item.id);\n- the first item\nSome _stressed_ words.\n| --- | --- |\n',
    });
    assert.equal(await blame(repo, 'a'), 'AAAA');
  });

  it('keeps the author of a value that a formatter spreads in brackets, whoever runs it', async () => {
    const one = (name: string) => `  return ${name}.isReady && ${name}.isPaid;\n`;
    const spread = (name: string) => `  return (\n    ${name}.isReady &&\n    ${name}.isPaid\n  );\n`;
    const repo = tempRepo({ mine: one('cart') });
    await turnIn(repo, 'A', { a: one('order'), mine: spread('cart') });
    repo.write({ a: spread('order') });
    assert.deepEqual([await blame(repo, 'a'), await blame(repo, 'mine')], ['AAAA', '----']);
  });

  it('counts the added lines of a review as Git does, where only an ending changed', async () => {
    const repo = tempRepo({ a: 'one', b: 'two\n' });
    repo.write({ a: 'one\nmore\n', b: 'two\r\n' });
    const { files } = await reviewRange(await repo.open());
    assert.deepEqual(
      files.map(({ added }) => added),
      [2, 1],
    );
  });

  it('answers for a very large turn from its Checkpoints, and says when they are gone', async () => {
    const repo = tempRepo({});
    await turnIn(repo, 'A', {
      a: Array.from({ length: 101_000 }, (_, at) => `the ${at} row ${'-'.repeat(40)}\n`).join(''),
    });
    const query = { file: 'a', line: 1, text: `the 7 row ${'-'.repeat(40)}\n` };
    assert.equal((await whyLine(await repo.open(), query))?.prompt, 'A');
    dropCheckpoints(repo);
    await assert.rejects(whyLine(await repo.open(), query), /A limit hides the answer/);
  });

  it("does not give an earlier turn's prompt for one that was forgotten, or whose answer was", async () => {
    const repo = tempRepo({});
    const points: string[] = [];
    for (const name of ['A', 'B', 'C']) points.push(await turnIn(repo, name, { [name]: fn(name) }));
    const open = await repo.open();
    for (const address of [`${points[1]}:1`, `${points[2]}:2`])
      await applyForget(open, await planForget(open, address));
    const prompts = ['A', 'B', 'C'].map(async (file) => (await whyLine(open, { file, line: 1 }))?.prompt);
    assert.deepEqual(await Promise.all(prompts), ['A', '[forgotten]', 'C']);
  });

  it("tells agents' lines from a person's equal ones", async () => {
    const repo = tempRepo({ 'a.js': fn('start') });
    await turnIn(repo, 'A question', {});
    await turnIn(repo, 'A', { 'a.js': fn('start') + fn('first') });
    repo.write({ 'a.js': fn('start') + fn('first') + fn('person') });
    await turnIn(repo, 'B', { 'a.js': fn('start') + fn('first') + fn('person') + fn('second') });
    repo.write({ 'a.js': fn('top') + repo.read('a.js') });
    await assertBlame(repo, 'a.js', '--------AAAA----BBB');
  });

  it('credits the latest writer, and not a line that a person typed again', async () => {
    const repo = tempRepo({ a: 'head\ntail\n' });
    await turnIn(repo, 'A', { a: 'head\none\ntwo\nthree\ntail\n' });
    repo.write({ a: 'head\none\ntwo\ntail\n' });
    await turnIn(repo, 'B', { a: 'head\none\n2\ntail\n' });
    await turnIn(repo, 'C', { a: 'head\none\ntwo\ntail\n' });
    repo.write({ a: 'head\none\ntwo\nthree\ntail\n' });
    assert.equal(await blame(repo, 'a'), '-AC--');
  });

  it('credits the first writer again once a later turn is taken back', async () => {
    const repo = tempRepo({ a: '1\n2\n3\n' });
    await turnIn(repo, 'A', { a: 'first\n1\n2\n3\n' });
    await turnIn(repo, 'B', { a: 'second\n1\n2\n3\n' });
    await turnIn(repo, 'C', { a: 'second\n1\n2\n3\nthird\n' });
    repo.write({ a: 'first\n1\n2\n3\nthird\n' });
    await assertBlame(repo, 'a', 'A---C');
  });

  it('follows a moved block, and not a copy of one of its lines', async () => {
    const [rest, block] = ['1\n2\n3\n4\n', 'const total = sum(rows);\nprint(total);\n'];
    const repo = tempRepo({ a: rest });
    await turnIn(repo, 'A', { a: block + rest });
    repo.commit({ a: `${rest}${block}5\nconst total = sum(rows);\n` });
    await assertBlame(repo, 'a', '----AA--');
  });

  it('follows a file that a turn renamed, and then a person', async () => {
    const repo = tempRepo({ a: 'by a person\nand more\n' });
    await turnIn(repo, 'A', { a: 'by a person\nand more\nby an agent\n' });
    await turnIn(repo, 'B', { a: null, b: `${repo.read('a')}with the rename\n` });
    assert.equal(await blame(repo, 'b'), '--AB');
    repo.commit({ b: null, c: `${repo.read('b')}later\n` });
    await assertBlame(repo, 'c', '--AB-');
  });

  it('reads CRLF, a byte order mark, a secret and unsaved text', async () => {
    const repo = tempRepo({ other: '' }, { config: { 'core.autocrlf': 'true' } });
    const text = `const name = 1;\r\nconst token = '${fakeToken()}';\r\n`;
    await turnIn(repo, 'A', { a: `\ufeff${text}` });
    assert.equal(await blame(repo, 'a', `${text}typing\r\n`), 'AA-');
    repo.write({ a: `\ufeff${text}saved\r\n` });
    await assertBlame(repo, 'a', 'AA-');
  });

  it('refuses a file or line that is not there', async () => {
    const repo = await tempRepo({ a: 'one\n' }).open();
    for (const line of [0, 2]) await assert.rejects(whyLine(repo, { file: 'a', line }), { code: 'unknown-line' });
    await assert.rejects(whyLine(repo, { file: 'b', line: 1 }), { code: 'unknown-path' });
    await assert.rejects(whyLine(repo, { file: '../a', line: 1 }), { code: 'outside-repository' });
  });
});
