import { type FSWatcher, watch, type WatchEventType } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { isMissing } from '../../core/platform/errors';
import { isWithin } from '../../core/platform/paths';
import { Batch } from '../ui/batch';

/** What changed: Cairn's refs, Git's own state (HEAD, branches, index), its settings, runs, turns, hooks, or files. */
export type Topic =
  'points' | 'checkpoints' | 'git' | 'settings' | 'turns' | 'evidence' | 'agents' | 'savepoint' | 'files';

export interface Change {
  topics: ReadonlySet<Topic>;
  /** The paths behind `files`, from the root. Git may ignore them. */
  files: ReadonlySet<string>;
}

export interface Location {
  root: string;
  gitDir: string;
  commonDir: string;
}

const noChange = () => ({ topics: new Set<Topic>(), files: new Set<string>() });

const ANY_REF: Topic[] = ['points', 'checkpoints', 'git'];

/** Files and folders to follow, with all that is below them. None has to exist yet. */
function targetsOf({ root, gitDir, commonDir }: Location): [target: string, topics: Topic[]][] {
  return [
    [path.join(commonDir, 'refs', 'points'), ['points']],
    [path.join(commonDir, 'refs', 'checkpoints'), ['checkpoints']],
    // claudekit's stashes are listed among the Checkpoints. Dropping an older one changes only the log.
    [path.join(commonDir, 'refs', 'stash'), ['checkpoints']],
    [path.join(commonDir, 'logs', 'refs', 'stash'), ['checkpoints']],
    [path.join(commonDir, 'refs', 'heads'), ['git']],
    [path.join(commonDir, 'packed-refs'), ANY_REF],
    [path.join(commonDir, 'reftable'), ANY_REF],
    [path.join(gitDir, 'reftable'), ANY_REF],
    // Which Points are shown first goes by the Git branch.
    [path.join(gitDir, 'HEAD'), ['git', 'points']],
    [path.join(gitDir, 'index'), ['git']],
    // These can begin and end with HEAD and the index as they were.
    [path.join(gitDir, 'MERGE_HEAD'), ['git']],
    [path.join(gitDir, 'BISECT_LOG'), ['git']],
    [path.join(commonDir, 'config'), ['settings']],
    [path.join(gitDir, 'cairn', 'resumed.json'), ['points']],
    [path.join(commonDir, 'cairn', 'shared', 'undone.json'), ['points']],
    [path.join(gitDir, 'cairn', 'turns'), ['turns']],
    [path.join(gitDir, 'cairn', 'milestone-policy.json'), ['turns']],
    [path.join(gitDir, 'cairn', 'evidence.json'), ['evidence']],
    [path.join(gitDir, 'cairn', 'activity'), ['agents']],
    [path.join(gitDir, 'cairn', 'unrecorded.json'), ['agents']],
    [path.join(commonDir, 'hooks'), ['agents']],
    [path.join(root, '.savepoint'), ['savepoint']],
  ];
}

/**
 * Follows one worktree's refs and Savepoint. It uses the system's watcher folder by folder, since the editor's can be
 * switched off for `.git` by a setting, and a recursive one can miss folders that are made several levels at once.
 */
export class RepositoryWatcher {
  private readonly targets;
  private watchers: FSWatcher[] = [];
  private pending = noChange();
  private foldersMayDiffer = false;
  private disposed = false;
  private readonly batch = new Batch(150, () => this.flush());
  /** Settles once changes are being seen. */
  readonly ready: Promise<void>;

  constructor(
    location: Location,
    private readonly onChange: (change: Change) => void,
    private readonly onError: (error: unknown) => void,
  ) {
    this.targets = targetsOf(location);
    this.ready = this.rewatch();
  }

  reportFile(file: string): void {
    this.pending.files.add(file);
    this.report(['files']);
  }

  private report(topics: Topic[]): void {
    for (const topic of topics) this.pending.topics.add(topic);
    this.batch.request();
  }

  dispose(): void {
    this.disposed = true;
    this.batch.dispose();
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private async flush(): Promise<void> {
    const change = this.pending;
    this.pending = noChange();
    // Before telling anyone: what was written in a new folder until now is read by the listeners, the rest is seen.
    if (this.foldersMayDiffer) await this.rewatch();
    if (!this.disposed) this.onChange(change);
  }

  private async rewatch(): Promise<void> {
    this.foldersMayDiffer = false;
    const previous = this.watchers.splice(0);
    for (const parent of new Set(this.targets.map(([target]) => path.dirname(target)))) await this.watchFolder(parent);
    for (const watcher of previous) watcher.close();
  }

  private async watchFolder(folder: string): Promise<void> {
    if (this.disposed) return;
    try {
      this.watchers.push(watch(folder, (event, name) => this.saw(folder, event, name)).on('error', this.onError));
      for (const entry of await readdir(folder, { withFileTypes: true })) {
        const child = path.join(folder, entry.name);
        if (entry.isDirectory() && this.targets.some(([target]) => isWithin(target, child)))
          await this.watchFolder(child);
      }
    } catch (error) {
      // Git removes a folder of refs when it empties. Its parent reports when it is back.
      if (!isMissing(error)) this.onError(error);
    }
  }

  private saw(folder: string, event: WatchEventType, name: string | null): void {
    if (name?.endsWith('.lock')) return;
    const file = path.join(folder, name ?? '');
    // A new folder on the way to a target counts too, since the target may have come with it.
    const affects = (target: string) => isWithin(target, file) || (event === 'rename' && isWithin(file, target));
    const topics = this.targets.flatMap(([target, all]) => (affects(target) ? all : []));
    if (topics.length === 0) return;
    this.foldersMayDiffer = true;
    this.report(topics);
  }
}
