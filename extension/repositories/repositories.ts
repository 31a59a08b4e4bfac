import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../core/platform/paths';
import { CairnError, hasCode, toCairnError } from '../../core/platform/errors';
import { ifExists, lstatIfExists } from '../../core/platform/files';
import { offering, SOURCE_CONTROL } from '../ui/advice';
import { logError } from '../ui/notifications';
import { literal } from '../ui/text';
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

/** The key under which the workspace keeps the folders of the nested repositories that a command was run on. */
const JOINED = 'repositories.joined';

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
    private readonly memory: vscode.Memento,
  ) {}

  async list(): Promise<Repository[]> {
    await this.discovery;
    return [...this.entries.values()].map(({ repository }) => repository);
  }

  /** A question's title, with the name of its repository when it could be another. */
  title(title: string, root: string): string {
    const name = this.entries.size > 1 ? this.entries.get(root)?.repository.name : undefined;
    return literal(name === undefined ? title : `${title} (${name})`);
  }

  /** Finds the repositories of each workspace folder, and lets go of those that have left the workspace. */
  discover(): Promise<void> {
    return (this.discovery = this.discovery.then(async () => {
      const gone = new Set(this.entries.keys());
      this.absence = noRepository();
      const find = async (folder: string, lookInside = false) => {
        try {
          gone.delete((await this.open(folder)).root);
        } catch (error) {
          const expected = hasCode(error, 'no-repository', 'restricted-mode', 'switched-off');
          this.absence = expected ? toCairnError(error) : logError(this.log, error);
          if (lookInside && hasCode(error, 'no-repository')) for (const root of await rootsIn(folder)) await find(root);
        }
      };
      for (const folder of workspaceFolders()) await find(folder, true);
      for (const folder of this.joined()) await find(folder);
      for (const root of gone) this.close(root);
      this.listChanged.fire();
    }));
  }

  /** The repository that holds a file or folder. It joins the list if it is new, as a nested one can be. */
  async containing(uri: vscode.Uri): Promise<Repository> {
    const known = await this.list();
    const repository = await this.open(await nearestFolder(uri.fsPath));
    if (known.includes(repository)) return repository;
    await this.memory.update(JOINED, [...this.joined(), repository.uri.fsPath]);
    this.listChanged.fire();
    return repository;
  }

  /** The folder of the innermost repository of the active tab's file, if that is the workspace's. It starts no Git. */
  async activeRoot(): Promise<vscode.Uri | undefined> {
    const file = activeFile();
    if (!file) return undefined;
    const known = (await this.list()).map(({ uri }) => uri.fsPath);
    const isOurs = (folder: string) => [...known, ...workspaceFolders()].some((outer) => isWithin(outer, folder));
    for (let folder = file.fsPath; isOurs(folder); folder = path.dirname(folder)) {
      if (known.includes(folder) || isRoot(folder)) return vscode.Uri.file(folder);
      if (folder === path.dirname(folder)) break;
    }
    return undefined;
  }

  dispose(): void {
    for (const root of this.entries.keys()) this.close(root);
    this.listChanged.dispose();
    this.changed.dispose();
  }

  private joined(): string[] {
    const outer = workspaceFolders();
    return this.memory
      .get<string[]>(JOINED, [])
      .filter((root) => outer.some((folder) => isWithin(folder, root)) && isRoot(root));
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

const workspaceFolders = (): string[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);

function isRoot(folder: string): boolean {
  try {
    return lstatIfExists(path.join(folder, '.git')) !== undefined;
  } catch {
    // A folder that cannot be entered holds no repository to work in.
    return false;
  }
}

/** One level down, which is as far as Source Control looks. */
async function rootsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names
    .sort()
    .map((name) => path.join(folder, name))
    .filter(isRoot);
}

/** A stored version has the path of its file, so a diff counts as that file. */
function activeFile(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputTextDiff ? input.modified : hasUri(input) ? input.uri : undefined;
  return uri && vscode.Uri.file(uri.fsPath);
}

export const hasUri = (input: unknown): input is { uri: vscode.Uri } =>
  typeof input === 'object' && input !== null && 'uri' in input && input.uri instanceof vscode.Uri;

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
