import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../core/platform/paths';
import { CairnError, hasCode, toCairnError } from '../../core/platform/errors';
import { ifExists } from '../../core/platform/files';
import { offering, SOURCE_CONTROL } from '../ui/advice';
import { logError } from '../ui/notifications';
import type { Core } from '../worker/client';
import { type Change, type Location, RepositoryWatcher } from './watcher';

/** One worktree. */
export interface Repository {
  /** As Git names it, with links resolved: the folder to give to `core.call`. */
  readonly root: string;
  /** As the editor names it: the base for the URIs of its files. */
  readonly uri: vscode.Uri;
  readonly name: string;
}

interface Entry {
  repository: Repository;
  watcher: RepositoryWatcher;
  subscription: vscode.Disposable;
}

/** The worktrees that this window works in, and their changes. */
export class Repositories implements vscode.Disposable {
  private readonly listChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeList = this.listChanged.event;
  private readonly changed = new vscode.EventEmitter<Change & { repository: Repository }>();
  readonly onDidChange = this.changed.event;
  private readonly entries = new Map<string, Entry>();
  private discovery = Promise.resolve();
  /** Why the list is empty, when it is. */
  absence = noRepository();

  constructor(
    private readonly core: Core,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async list(): Promise<Repository[]> {
    await this.discovery;
    return [...this.entries.values()].map(({ repository }) => repository);
  }

  /** Finds the repository of each workspace folder, and lets go of those that have left the workspace. */
  discover(): Promise<void> {
    return (this.discovery = this.discovery.then(async () => {
      const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
      const nested = [...this.entries.values()]
        .map(({ repository }) => repository)
        .filter(({ uri }) =>
          folders.some((folder) => folder.uri.fsPath !== uri.fsPath && isWithin(folder.uri.fsPath, uri.fsPath)),
        );
      const gone = new Set(this.entries.keys());
      this.absence = noRepository();
      for (const { uri } of [...folders, ...nested]) {
        try {
          gone.delete((await this.open(uri.fsPath)).root);
        } catch (error) {
          const expected = hasCode(error, 'no-repository', 'restricted-mode');
          this.absence = expected ? toCairnError(error) : logError(this.log, error);
        }
      }
      for (const root of gone) this.close(root);
      this.listChanged.fire();
    }));
  }

  /** The repository that holds a file or folder. It joins the list if it is new, as a nested one can be. */
  async containing(uri: vscode.Uri): Promise<Repository> {
    const known = await this.list();
    const repository = await this.open(await nearestFolder(uri.fsPath));
    if (!known.includes(repository)) this.listChanged.fire();
    return repository;
  }

  dispose(): void {
    for (const root of this.entries.keys()) this.close(root);
    this.listChanged.dispose();
    this.changed.dispose();
  }

  private async open(folder: string): Promise<Repository> {
    const location = await this.core.call('locateRepo', folder);
    const uri = vscode.Uri.file(await spellLike(folder, location.root));
    const entry = this.entries.get(location.root) ?? this.follow(location, uri);
    this.entries.set(location.root, entry);
    await entry.watcher.ready;
    return entry.repository;
  }

  private follow(location: Location, uri: vscode.Uri): Entry {
    const repository = { root: location.root, uri, name: path.basename(uri.fsPath) };
    const watcher = new RepositoryWatcher(
      location,
      (change) => this.changed.fire({ ...change, repository }),
      (error) => logError(this.log, error),
    );
    // From the root, which may lie above the workspace folder: a file out there drifts too.
    const files = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(uri, '**'));
    const saw = (file: vscode.Uri) => {
      const relative = relativePath(repository, file);
      if (!relative.split('/').includes('.git')) watcher.reportFile(relative);
    };
    const listeners = [files.onDidCreate(saw), files.onDidChange(saw), files.onDidDelete(saw)];
    return { repository, watcher, subscription: vscode.Disposable.from(watcher, files, ...listeners) };
  }

  private close(root: string): void {
    this.entries.get(root)?.subscription.dispose();
    this.entries.delete(root);
  }
}

/** An editor can outlive its file, and the file's folder too. */
async function nearestFolder(file: string): Promise<string> {
  const parent = path.dirname(file);
  return parent === file || (await ifExists(stat(file)))?.isDirectory() ? file : nearestFolder(parent);
}

function noRepository(): CairnError {
  return offering(new CairnError('no-repository', 'No Git repository is open.'), SOURCE_CONTROL);
}

/** The root by way of `folder`, so that a workspace opened through a link does not show each file under two names. */
async function spellLike(folder: string, root: string): Promise<string> {
  const spelled = path.resolve(folder, path.relative(await realpath(folder), root));
  return (await realpath(spelled)) === (await realpath(root)) ? spelled : root;
}

export const holds = (repository: Repository, file: vscode.Uri): boolean =>
  file.scheme === 'file' && isWithin(repository.uri.fsPath, file.fsPath);

/** A path as Git and core write it: from the root, with forward slashes. */
export const relativePath = (repository: Repository, file: vscode.Uri): string =>
  path.relative(repository.uri.fsPath, file.fsPath).split(path.sep).join('/') || '.';

export const fileUri = (repository: Repository, file: string): vscode.Uri => vscode.Uri.joinPath(repository.uri, file);

/** For core's operations that take a path as a user gives it, and would read a relative one from the current folder. */
export const rootedPath = (repository: Repository, file: string): string => path.join(repository.root, file);
