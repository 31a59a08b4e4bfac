import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';
import { skipBecause } from '../support/skip';
import { say } from '../support/team';
import { runInGroup } from './support/kill';
import { assertRecovers, assertWorks } from './support/checks';
import { PROJECT, SCENARIOS, type Scenario } from './support/scenarios';
import { bySize, itInFull } from './support/sizes';

const PAGE = 4096;
const DISK_MB = 24;
/** How many pages are free, so that the disk fills at another write each time. */
const ROOMS = bySize([2], [0, 1, 2, 4, 7, 12, 20, 40]);

/** A command that needs only a Point and a changed file, and must have worked in the end. */
const simple =
  (argsOf: (round: number, point: string, repo: TestRepo) => string[] | Promise<string[]>): Scenario =>
  (repo) =>
  async (round) => {
    repo.write({ 'staged.txt': `${round}\n` });
    const point = await say(repo, `session-${round}`, `Point ${round}`);
    return {
      args: await argsOf(round, point, repo),
      done: () => assert.deepEqual(cairnJson(repo, ['status']).problems, []),
    };
  };

const OTHERS: Record<string, Scenario> = {
  'checkpoint create': simple(() => ['checkpoint', 'create']),
  'checkpoint delete': simple(async (_, __, repo) => ['checkpoint', 'delete', (await repo.checkpoint()).id, '--yes']),
  'branch create': simple((round) => ['branch', 'create', `try-${round}`]),
  'branch rename': simple((round, point, repo) => {
    repo.git('update-ref', `refs/points/heads/old-${round}`, point);
    return ['branch', 'rename', `old-${round}`, `new-${round}`];
  }),
  note: simple((round, point) => ['note', `${point}:1`, `Correction ${round}`]),
  forget: simple((round) => ['forget', `session-${round}`, '--yes']),
  'hooks install': simple((_, __, repo) => {
    cairnJson(repo, ['hooks', 'uninstall']);
    return ['hooks', 'install'];
  }),
  'milestone init': simple((round) => ['milestone', 'init', '--mode', round % 2 ? 'smart' : 'remind']),
  'init-input': simple(() => ['init-input', '--force']),
};

describe('On a full disk', () => {
  let disk: string | undefined;

  beforeEach(function () {
    const folder = tempFolder('disk');
    if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_MB}m`, 'tmpfs', folder]).status !== 0)
      skipBecause(this, 'it needs the right to mount, on Linux');
    disk = folder;
  });

  afterEach(() => {
    if (disk) execFileSync('umount', ['-l', disk]);
    disk = undefined;
  });

  async function whileFull<T>(pages: number, action: () => Promise<T>) {
    const [room, filler] = [join(disk, 'room'), join(disk, 'filler')];
    writeFileSync(room, Buffer.alloc(pages * PAGE));
    assert.throws(() => writeFileSync(filler, Buffer.alloc(DISK_MB << 20)), { code: 'ENOSPC' });
    rmSync(room);
    return action().finally(() => rmSync(filler));
  }

  for (const [name, scenario] of Object.entries({ ...SCENARIOS, ...OTHERS })) {
    (name === 'save' ? it : itInFull)(
      `${name} says so, loses nothing, and works once there is room`,
      async function () {
        this.timeout(600_000);
        const repo = new TestRepo(join(disk, 'repo'));
        cpSync(tempRepo(PROJECT).root, repo.root, { recursive: true });
        const prepare = scenario(repo);
        await assertWorks(repo, await prepare(0));
        for (const [index, pages] of ROOMS.entries()) {
          const round = await prepare(index + 1);
          let worked = false;
          const next = round.next ?? (() => (worked && name in OTHERS ? undefined : assertWorks(repo, round)));
          await assertRecovers(repo, { ...round, next, removes: /delete|forget/.test(name) }, async () => {
            const { code, stdout, stderr } = await whileFull(pages, () => runInGroup(repo, round));
            if (name === 'hook stop') assert.equal(code, 0);
            else if (code !== 0) assert.match(stderr, /disk is full/, `${pages} pages free: ${stdout}${stderr}`);
            worked = code === 0 && name !== 'hook stop';
            // A warning says what is left for the next command.
            return { succeeded: worked && stderr === '' };
          });
          if (worked) break;
        }
      },
    );
  }
});
