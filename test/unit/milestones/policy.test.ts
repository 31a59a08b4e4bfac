import assert from 'node:assert/strict';
import { initMilestones } from '../../../core/milestones/init';
import { readPolicy } from '../../../core/milestones/policy';
import { rootedWildcard } from '../../../core/platform/wildcards';
import { commit, expectBlockers, POLICY, smartRepo, stop, turn } from '../../support/milestones';
import { tempRepo } from '../../support/repo';

describe('milestone policy', () => {
  it('lets a cloned file restrict, but not switch on', async () => {
    const repo = tempRepo({ [POLICY]: '{"mode": "smart", "require_clean_baseline": false}' });
    const policy = async () => {
      const { mode, requireCleanBaseline } = await readPolicy(await repo.open());
      return [mode, requireCleanBaseline];
    };
    assert.deepEqual(await policy(), ['off', true]);
    repo.git('config', 'cairn.milestoneMode', 'remind');
    assert.deepEqual(await policy(), ['remind', false]);
    repo.git('config', 'cairn.milestoneRequireCleanBaseline', 'true');
    assert.deepEqual(await policy(), ['remind', true]);
    repo.write({ [POLICY]: '\ufeff{\r\n"mode": "off"\r\n}\r\n' });
    assert.deepEqual(await policy(), ['off', true]);
  });

  it('blocks on a malformed file, with its line', async () => {
    const repo = smartRepo();
    for (const line of ['"mode" "off"', '"deny_paths": "a"', '"deny_paths": ["a\\\\b"]', '"mode": "on"']) {
      repo.write({ [POLICY]: `{\r\n"x": 1,\r\n${line}\r\n}` });
      await expectBlockers(repo, `invalid-policy ${POLICY}:3`, 'no-baseline');
    }
  });

  it('refuses a file that is not UTF-8, whose patterns would match other names', async () => {
    for (const encoding of ['latin1', 'utf16le'] as const) {
      const repo = tempRepo({ [POLICY]: Buffer.from('{"deny_paths": ["café/*"]}', encoding) });
      await assert.rejects(readPolicy(await repo.open()), { code: 'invalid-policy', message: /UTF-8/ });
    }
  });

  it('keeps the other keys of a shared file', async () => {
    const repo = tempRepo({ [POLICY]: '{"mode": "off", "team": [1]}' });
    assert.equal((await initMilestones(await repo.open(), { mode: 'smart' })).mode, 'off');
    assert.equal((await initMilestones(await repo.open(), { mode: 'smart', shared: true })).mode, 'smart');
    assert.deepEqual(JSON.parse(repo.read(POLICY)), { mode: 'smart', team: [1] });
  });

  it('holds an agent to remind mode, until a person changes it', async () => {
    const repo = smartRepo({}, { 'cairn.milestoneMode': 'remind' });
    await turn(repo);
    await assert.rejects(commit(repo, { by: 'agent' }), { code: 'needs-person' });
    await assert.rejects(initMilestones(await repo.open(), { mode: 'smart', by: 'agent' }), { code: 'needs-person' });
    repo.git('config', 'cairn.milestoneMode', 'smart');
    await assert.rejects(commit(repo, { by: 'agent' }), { code: 'path-denied', message: /policy has changed/ });
    await initMilestones(await repo.open(), { mode: 'smart', by: 'person' });
    assert.deepEqual((await commit(repo, { by: 'agent' })).paths, ['app.txt']);
  });

  for (const rule of [
    '"mode": "remind"',
    '"deny_paths": ["app.*"]',
    '"allow_paths": ["src/*"]',
    '"require_clean_baseline": true',
  ]) {
    it(`keeps the committed ${rule} when an earlier turn took it out, until a person confirms`, async () => {
      const repo = smartRepo({ [POLICY]: `{${rule}}` });
      await stop(await turn(repo, { [POLICY]: '{"require_clean_baseline": false}' }));
      await turn(repo);
      await expectBlockers(repo, `path-denied ${POLICY}`);
      await initMilestones(await repo.open(), { mode: 'smart', by: 'agent' });
      await expectBlockers(repo, `path-denied ${POLICY}`);
      await initMilestones(await repo.open(), { mode: 'smart', by: 'person' });
      await expectBlockers(repo);
    });
  }

  it('accepts an uncommitted file that keeps the committed rules', async () => {
    const repo = smartRepo({ [POLICY]: '{"allow_paths": ["app.*", "src/*"], "deny_paths": ["a"]}' });
    repo.write({ [POLICY]: '{"allow_paths": ["app.*"], "deny_paths": ["b", "a"], "require_clean_baseline": false}' });
    await turn(repo);
    await expectBlockers(repo);
  });

  it("refuses a turn that switched Git's whitespace check off", async () => {
    const repo = smartRepo();
    await turn(repo, { 'app.txt': 'two \n' });
    repo.git('config', 'core.whitespace', '-trailing-space');
    await expectBlockers(repo, 'path-denied');
  });

  it('reads patterns as shell wildcards whose * crosses folders', () => {
    for (const [pattern, match, miss] of [
      ['*.md', 'a/.b/c.md', 'a.mdx'],
      ['src/?.ts', 'src/a.ts', 'lib/src/a.ts'],
      ['./docs/', 'docs/a/b', 'docs2/a'],
      ['[a-c][!0-9]', 'bx', 'b1'],
      ['a[(+', 'a[(+', 'a('],
      [`${'*a'.repeat(30)}b`, `${'a'.repeat(99)}b`, 'a'.repeat(99)],
    ])
      assert.deepEqual([match, miss].map(rootedWildcard(pattern)), [true, false], pattern);
  });
});
