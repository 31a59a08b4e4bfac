import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { validateSavepoint } from '../../../core/savepoints/inspect';
import { runHook } from '../../../core/workflows/hooks/run';
import { undo } from '../../support/checkpoints';
import { HookedClaude } from '../../support/hooked';
import { commit, status } from '../../support/milestones';
import { tempRepo, type TestRepo } from '../../support/repo';
import { SAVEPOINT } from '../../support/savepoint';
import { bareRemote, MASTER, push, say } from '../../support/team';
import { assertSound, storedMessages, userState } from './checks';
import type { Invocation } from './kill';

type UserState = ReturnType<typeof userState>;

/** One use of a command, which may be cut short. */
export interface Round extends Invocation {
  /** Checks the user's files and index after the interruption. By default, nothing may have changed. */
  whole?(before: UserState): void | Promise<void>;
  /** The command is asked to remove something that was acknowledged. */
  removes?: boolean;
  /** The next command. By default, the same one again. */
  next?(): Promise<unknown> | undefined;
  /** Checks that this round's work, and that of every round before it, is there exactly once. */
  done(): void | Promise<void>;
}

/** Sets a repository up, and returns the way to prepare each round. */
export type Scenario = (repo: TestRepo) => (round: number) => Promise<Round>;

/** Fewer than a hundred objects Git stores loose, and more as a pack, so rounds take turns. */
const filesOf = (round: number, label: string) =>
  Object.fromEntries(
    Array.from({ length: round % 4 === 3 ? 110 : 12 }, (_, n) => [
      `src/d${n % 3}/${n}.txt`,
      `${label} ${round} ${n}\n`,
    ]),
  );

export const PROJECT = { ...filesOf(3, 'first'), 'staged.txt': 'first\n' };

function stageSomething(repo: TestRepo) {
  repo.write({ 'staged.txt': 'staged\n' });
  repo.git('add', 'staged.txt');
  repo.write({ 'staged.txt': 'edited since\n', 'untracked.txt': 'mine\n' });
}

const hook = (agent: HookedClaude, event: 'prompt' | 'stop', fields: object) =>
  runHook(event, Buffer.from(JSON.stringify(agent.payload(event, fields))), agent.repo.root);

/** An agent that remembers what was said, to compare with what was stored. */
function conversation(repo: TestRepo) {
  const agent = new HookedClaude(repo);
  const ref = `refs/points/sessions/claude/${agent.id}`;
  const said: string[] = [];
  return {
    agent,
    ref,
    env: { CLAUDE_CODE_SESSION_ID: agent.id },
    /** A turn up to its stop hook, whose payload it returns. */
    async turn(round: number, { hooked = true } = {}) {
      const [prompt, answer, prompt_id] = [`Ask ${round}`, `Answer ${round}`, randomUUID()];
      if (hooked) await hook(agent, 'prompt', { prompt, prompt_id });
      agent.transcript.prompt(prompt);
      agent.edit(filesOf(round, 'agent'));
      agent.transcript.answer(answer);
      said.push(prompt, answer);
      return { prompt_id, last_assistant_message: answer };
    },
    assertStored: (tip = ref) => assert.deepEqual(storedMessages(repo, tip), said),
  };
}

/** A command that rewrites files: each is as it was or as it should be, and `undo` brings back what was. */
function rewriting(repo: TestRepo, args: string[], wanted: UserState): Round {
  const was = userState(repo);
  return {
    args,
    async whole(before) {
      const { files, ...rest } = userState(repo);
      assert.deepEqual(rest, { index: before.index, refs: before.refs });
      for (const name of Object.keys({ ...files, ...before.files }))
        assert.ok([before.files[name], wanted.files[name]].includes(files[name]), `${name} is ${files[name]}`);
      if (JSON.stringify(files) !== JSON.stringify(was.files)) await undo(repo);
      assert.deepEqual(userState(repo), was);
    },
    done: () => assert.deepEqual(userState(repo), wanted),
  };
}

function withRemote(repo: TestRepo, remote = bareRemote()) {
  repo.git('remote', 'add', 'origin', remote.root);
  // A server does not die with its client.
  repo.git('config', 'remote.origin.receivepack', `perl -e 'setpgrp; exec @ARGV' git-receive-pack`);
  return remote;
}

export const SCENARIOS: Record<string, Scenario> = {
  save(repo) {
    stageSomething(repo);
    const talk = conversation(repo);
    const assertValid = async () => assert.ok((await validateSavepoint(repo.path(SAVEPOINT))).valid);
    return async (round) => {
      await talk.turn(round, { hooked: false });
      const handoff = ['--goal', `Goal ${round}.`, '--current-state', 'Half done', '--next-action', 'Go on'];
      const proof = ['--project-status', 'not-run-justified', '--reason', 'Text only', '--next-validation', 'npm test'];
      return {
        args: ['save', ...handoff, ...proof, '--assert-no-active-commands'],
        env: talk.env,
        async whole(before) {
          assert.deepEqual(userState(repo), before);
          if (round > 0) await assertValid();
        },
        async done() {
          talk.assertStored(MASTER);
          assert.ok(repo.read(SAVEPOINT).includes(`Goal ${round}.`));
          await assertValid();
        },
      };
    };
  },

  stash(repo) {
    stageSomething(repo);
    const talk = conversation(repo);
    return async (round) => {
      await talk.turn(round, { hooked: false });
      return { args: ['stash'], env: talk.env, done: () => talk.assertStored(MASTER) };
    };
  },

  'hook stop'(repo) {
    stageSomething(repo);
    const talk = conversation(repo);
    return async (round) => ({
      args: ['hook', 'stop'],
      input: JSON.stringify(talk.agent.payload('stop', await talk.turn(round))),
      done() {
        talk.assertStored();
        const { changes } = JSON.parse(repo.git('show', `${talk.ref}:manifest.json`));
        assert.deepEqual(changes.files.map(({ path }) => path).sort(), Object.keys(filesOf(round, '')).sort());
      },
    });
  },

  restore(repo) {
    stageSomething(repo);
    return async (round) => {
      repo.write({ ...filesOf(round, 'wanted'), 'gone.txt': 'wanted\n' });
      const [{ id }, wanted] = [await repo.checkpoint(), userState(repo)];
      repo.write({ ...filesOf(round, 'mistake'), 'gone.txt': null, 'new/file.txt': 'mistake\n' });
      return rewriting(repo, ['checkpoint', 'restore', id, '--yes'], wanted);
    };
  },

  revert(repo) {
    stageSomething(repo);
    const talk = conversation(repo);
    return async (round) => {
      const wanted = userState(repo);
      await hook(talk.agent, 'stop', await talk.turn(round));
      return rewriting(repo, ['revert', repo.git('rev-parse', talk.ref), '--yes'], wanted);
    };
  },

  'milestone commit'(repo) {
    repo.git('config', 'cairn.milestoneMode', 'smart');
    const talk = conversation(repo);
    return async (round) => {
      await talk.turn(round);
      const head = repo.git('rev-parse', 'HEAD');
      const made = () => repo.git('rev-parse', 'HEAD') !== head;
      return {
        args: ['milestone', 'commit', '-m', `Step ${round}`],
        env: talk.env,
        whole(before) {
          const now = userState(repo);
          assert.deepEqual(now.files, before.files);
          if (!made()) assert.deepEqual(now, before);
        },
        next: () => (made() ? status(repo) : commit(repo, { message: `Step ${round}` })),
        done() {
          assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD^')], ['', head]);
          assert.deepEqual(['.git/index.lock', '.git/HEAD.lock'].filter(repo.exists, repo), []);
        },
      };
    };
  },

  push(repo) {
    stageSomething(repo);
    const remote = withRemote(repo);
    return async (round) => {
      const tip = await say(repo, `session-${round}`, `Point ${round}`);
      return {
        args: ['push', '--yes'],
        done() {
          const tips = [remote.git('rev-parse', MASTER), repo.git('rev-parse', 'refs/points/remotes/origin/master')];
          assert.deepEqual(tips, [tip, tip]);
          assertSound(remote);
        },
      };
    };
  },

  fetch(repo) {
    stageSomething(repo);
    const colleague = tempRepo({ 'a.txt': 'one' });
    const remote = withRemote(repo, withRemote(colleague));
    return async (round) => {
      const tip = await say(colleague, `session-${round}`, `Point ${round}`);
      await push(colleague);
      // A branch comes and another goes, so each fetch also deletes a ref.
      remote.git('update-ref', `refs/points/heads/try-${round}`, tip);
      remote.git('update-ref', '-d', `refs/points/heads/try-${round - 1}`);
      return {
        args: ['fetch'],
        done() {
          assert.equal(repo.git('rev-parse', MASTER, `refs/points/heads/try-${round}`), `${tip}\n${tip}`);
          const fetched = repo.git('for-each-ref', '--format=%(refname:lstrip=4)', 'refs/points/remotes');
          assert.equal(fetched, `master\ntry-${round}`);
        },
      };
    };
  },
};
