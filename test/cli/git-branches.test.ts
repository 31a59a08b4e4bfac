import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, TestRepo } from '../support/repo';
import { bareRemote, reachableText, refsOf, writeScript } from '../support/team';

const out = (repo, ...args) => {
  const { stdout, stderr } = cairn(repo, args);
  return stdout + stderr;
};
const save = (repo) => JSON.parse(cairn(repo, ['save', '--json']).stdout);
/** All that a new Session is told where it has neither a briefing nor a Savepoint. */
const NO_HANDOFF = /^""$|"\[cairn\] This Git branch has earlier work[^\\"]*"/;
const opening = (repo) => JSON.stringify(new HookedClaude(repo).fire('start', { source: 'startup' }) ?? '');

function project(follows: boolean) {
  const [repo, remote] = [tempRepo({ 'app.js': 'one\n' }), bareRemote()];
  repo.git('remote', 'add', 'origin', remote.root);
  repo.git('push', '-q', 'origin', 'main');
  remote.git('symbolic-ref', 'HEAD', 'refs/heads/main');
  if (follows) cairnJson(repo, ['setup', '--agent', 'claude', '--follow-git-branch', '--apply']);
  return { repo, remote };
}

/** One Session on the branch that is checked out, with its work committed. */
function task(repo: TestRepo, word: string) {
  const agent = new HookedClaude(repo);
  agent.turn(`Build the ${word} page`, { [`${word}.js`]: `${word}\n` }, `Built.\n\nNext: style ${word}`);
  repo.commit({}, 'Work');
  return agent;
}

const only = (text: string, word: string) =>
  assert.deepEqual(
    ['apple', 'berry', 'cherry', 'salary'].filter((each) => text.includes(each)),
    [word],
    text,
  );

describe('context and Git branches', function () {
  this.timeout(240_000);

  for (const follows of [true, false]) {
    it(`keeps three tasks apart, and shares one of them, with following ${follows ? 'on' : 'off'}`, () => {
      const { repo, remote } = project(follows);
      new HookedClaude(repo).turn('Draft my salary letter');
      repo.git('switch', '-qc', 'one');
      task(repo, 'apple');
      repo.git('switch', '-qc', 'two', 'main');
      task(repo, 'berry');
      const other = new TestRepo(join(tempFolder(), 'three'));
      repo.git('worktree', 'add', '-qb', 'three', other.root, 'main');
      task(other, 'cherry');

      repo.git('switch', '-q', 'one');
      for (const args of [['log'], ['status'], ['resume', '--peek']]) only(out(repo, ...args), 'apple');
      assert.match(out(repo, 'log'), /claude\/\w+ +one +\[loose\] Build the apple page · apple\.js/);
      assert.deepEqual([cairnJson(repo, ['log']), cairnJson(repo, ['resume', '--peek']).points], [[], []]);

      const push = (...args: string[]) => cairnJson(repo, ['push', '--yes', ...args]);
      if (!follows) assert.match(out(repo, 'push', '--yes'), /--with-sessions/);
      assert.equal(push(...(follows ? [] : ['--with-sessions'])).branch, follows ? 'one' : 'master');
      repo.git('push', '-q', 'origin', 'one');
      const mate = remote.clone();
      mate.git('switch', '-q', 'one');
      assert.match(out(mate, 'resume', '--peek', '--git-branch', 'one'), /cairn fetch/);
      cairnJson(mate, ['fetch']);
      only(reachableText(mate), 'apple');
      for (const args of [['log'], ['resume', '--peek'], ['resume', '--git-branch', 'one']])
        only(out(mate, ...args), 'apple');
      only(opening(mate), 'apple');
      assert.equal(cairnJson(mate, ['why', 'apple.js:1']).prompt, 'Build the apple page');

      const saved = save(repo).point;
      repo.git('switch', '-q', 'two');
      assert.match(opening(repo), NO_HANDOFF);
      save(repo);
      save(other);
      for (const [place, branch, word] of [
        [repo, 'one', 'apple'],
        [repo, 'two', 'berry'],
        [other, 'three', 'cherry'],
      ] as const) {
        place.git('switch', '-q', branch);
        const { goal, nextAction } = JSON.parse(cairn(place, ['load', '--json']).stdout);
        assert.deepEqual([goal, nextAction], [`Build the ${word} page`, `style ${word}`]);
        assert.equal(cairnJson(place, ['status']).savepoint.goal, goal);
        assert.match(opening(place), /has a Savepoint/);
        cairnJson(place, ['resume', ...(follows ? [] : ['--latest'])]);
        only(opening(place), word);
      }

      assert.match(out(repo, 'load', saved), /style apple/);
      cairnJson(repo, ['resume', saved]);
      assert.doesNotMatch(opening(repo), /style berry/);
      repo.git('switch', '-q', 'one');
      cairn(repo, ['save', '--refresh']);
      only(repo.read('.savepoint/SAVEPOINT.md'), 'apple');
    });
  }

  it('takes uncommitted work to a new branch, and keeps it through a rename', () => {
    const { repo } = project(true);
    new HookedClaude(repo).turn('Build the apple page', { 'apple.js': 'apple\n' });
    repo.git('switch', '-qc', 'one');
    repo.commit();
    assert.equal(cairnJson(repo, ['stash']).branch, 'one');
    repo.git('branch', '-m', 'fruit');
    only(out(repo, 'log'), 'apple');
    assert.match(out(repo, 'status'), /fruit at \w+, 2 Points not pushed/);
    repo.git('switch', '-q', '--detach');
    only(out(repo, 'resume', '--peek'), 'apple');
    repo.git('switch', '-q', 'main');
    assert.doesNotMatch(out(repo, 'log') + out(repo, 'resume', '--peek'), /apple/);
    assert.match(out(repo, 'save'), /The newest is from fruit/);
  });

  it('pushes nothing of the default branch with work that was saved there, or resumed there, before a checkout', () => {
    const { repo, remote } = project(true);
    new HookedClaude(repo).turn('Draft my salary letter');
    cairnJson(repo, ['stash']);
    const agent = new HookedClaude(repo);
    agent.turn('Build the apple page', { 'apple.js': 'apple\n' });
    cairnJson(repo, ['stash', '--session', agent.id]);
    assert.match(out(repo, 'resume'), /salary/);
    repo.git('switch', '-qc', 'one');
    repo.commit();
    assert.match(opening(repo), NO_HANDOFF);
    repo.git('switch', '-q', 'main');
    assert.match(out(repo, 'push', 'one', '--yes'), /made on other Git branches:\s+main\n/);
    only(reachableText(remote), 'apple');

    const mate = remote.clone();
    mate.git('switch', '-qc', 'two');
    cairnJson(mate, ['fetch']);
    assert.match(out(mate, 'resume', '--git-branch', 'typo'), /^No Session is known/);
    assert.equal(cairnJson(mate, ['status']).nextSession, null);
  });

  it('gives a Git branch another Point branch where its name is taken, and a new worktree the one that it asked for', () => {
    const { repo } = project(true);
    const words = { fix: 'apple', 'fix/cart': 'berry', master: 'cherry' };
    const saved = Object.entries(words).map(([name, word]) => {
      if (name === 'fix/cart') repo.git('branch', '-D', 'fix');
      repo.git('switch', '-qc', name);
      task(repo, word);
      const { branch } = cairnJson(repo, ['stash']);
      repo.git('switch', '-q', 'main');
      return branch;
    });
    assert.deepEqual(saved, ['fix', 'git-fix-cart', 'git-master']);
    const args = ['resume', '--git-branch', 'fix/cart', '--worktree', join(tempFolder(), 'cart')];
    assert.equal(cairnJson(repo, args).branch, 'git-fix-cart');
    assert.deepEqual(cairnJson(repo, ['log']), []);
  });

  it('keeps the title of a turn in which the agent commits', () => {
    const { repo } = project(false);
    cairnJson(repo, ['hooks', 'install']);
    const agent = new HookedClaude(repo);
    for (const prompt of ['Build the apple page', 'yes']) {
      agent.prompt(prompt);
      agent.edit({ 'apple.js': `${prompt}\n` });
      repo.git('add', '-A');
      execFileSync('git', ['commit', '-qm', 'Work'], {
        cwd: repo.root,
        env: { ...process.env, CLAUDE_CODE_SESSION_ID: agent.id },
      });
      agent.stop('Shall I add tests?');
    }
    const titles = cairnJson(repo, ['log', '--latest']).map(({ title }) => title);
    assert.deepEqual(titles, ['Shall I add tests? (yes)', 'Work', 'Build the apple page', 'Work']);
    assert.equal(cairnJson(repo, ['status']).here.sessions[0].title, 'Build the apple page');
  });

  it('stops telling new agents of a Savepoint whose branch was merged or deleted', () => {
    const { repo } = project(false);
    repo.git('switch', '-qc', 'one');
    task(repo, 'apple');
    save(repo);
    assert.match(opening(repo), /has a Savepoint/);
    repo.git('push', '-q', 'origin', 'one:main');
    assert.match(opening(repo), NO_HANDOFF);
    repo.git('branch', '-f', 'main', 'one');
    assert.match(opening(repo), NO_HANDOFF);
    repo.git('switch', '-q', 'main');
    repo.git('branch', '-d', 'one');
    assert.match(opening(repo), NO_HANDOFF);
  });

  it('pushes as a branch to a host that takes nothing else, and remembers', () => {
    const { repo, remote } = project(true);
    writeScript(remote.path('hooks'), 'update', 'case $1 in refs/heads/*) ;; *) exit 1;; esac');
    const agent = task(repo, 'apple');
    assert.match(out(repo, 'push', '--yes'), /refused[^]*--as-branch/);
    cairnJson(repo, ['push', '--yes', '--as-branch']);
    agent.turn('Add a berry', { 'berry.js': 'berry\n' });
    cairnJson(repo, ['push', '--yes']);
    assert.deepEqual(refsOf(remote), ['refs/heads/cairn/points/master', 'refs/heads/main']);
    assert.doesNotMatch(out(repo, 'status'), /not pushed/);
    const mate = remote.clone();
    cairnJson(mate, ['fetch']);
    assert.match(out(mate, 'log'), /berry[^]*apple/);
  });

  it('titles a turn by what it agreed to, lists by path, and prints its patch', () => {
    const { repo } = project(false);
    const agent = new HookedClaude(repo);
    agent.turn('Look at the cart', { 'app.js': 'two\n' }, 'It leaks. Shall I add a pool?');
    const point = agent.turn('yes', { 'pool.js': 'pool\n' });
    assert.match(out(repo, 'log', '--', 'pool.js'), /^\w+ .*Shall I add a pool\? \(yes\) · pool\.js\n$/);
    assert.match(out(repo, 'show', point, '--patch'), /\+\+\+ b\/pool\.js\n@@ -0,0 \+1 @@\n\+pool/);
    assert.match(out(repo, 'revert', point, '--dry-run', '--patch'), /--- a\/pool\.js[^]*\n-pool/);
    assert.ok(repo.exists('pool.js'));
    for (const name of [agent.id, agent.id.slice(0, 8), `claude/${agent.id.slice(0, 8)}`])
      assert.equal(cairnJson(repo, ['log', name])[0].id, point);
  });
});
