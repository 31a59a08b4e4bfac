import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { foldersAbove, isSafePath } from '../../checkpoints/paths';
import { renderFiles } from '../../checkpoints/render';
import type { Snapshot } from '../../checkpoints/snapshot';
import { diffTrees } from '../../git/diff';
import { Mode } from '../../git/fast-import';
import { emptyTree } from '../../git/objects';
import { fetchCommitted } from '../../git/partial';
import type { Repo } from '../../git/repo';
import { git } from '../../git/run';
import { lstatIfExists } from '../../platform/files';
import { pathInside, resolveLinks } from '../../platform/paths';
import { breather, isOutOfReach, listExtras, type Extra } from './extras';
import { remove } from './folder';
import type { Files } from './timeline';

/** A stand-in for the working tree, which shares no file with it. */
export class Copy {
  readonly root: string;
  /** The repository, with its new objects going to the copy's folder. */
  readonly scratch: Repo;
  private readonly objects: string;
  private extras: Map<string, Extra> | undefined;
  /** The state in which each extra was left, by which a run's change to it shows. */
  private readonly stamps = new Map<string, string | undefined>();

  constructor(
    private readonly repo: Repo,
    private readonly now: Snapshot,
    private readonly folder: string,
  ) {
    this.root = join(folder, 'files', basename(repo.root));
    this.objects = join(folder, 'objects');
    this.scratch = { ...repo, env: { ...repo.env, GIT_OBJECT_DIRECTORY: this.objects } };
    borrowObjects(this.objects, join(repo.commonDir, 'objects'));
  }

  /** Makes the copy hold these files and the extras, and nothing that an earlier run left. */
  async show({ tree, raw, head }: Files): Promise<void> {
    const isRaw = new Set(raw);
    const files = (await diffTrees(this.scratch, emptyTree(this.repo), tree)).flatMap(({ path, after }) =>
      after && after.mode !== Mode.submodule && isSafePath(path) ? { path, ...after, raw: isRaw.has(path) } : [],
    );
    const [paths, folders] = [
      new Set(files.map(({ path }) => path)),
      new Set(files.flatMap(({ path }) => foldersAbove(path))),
    ];
    this.extras ??= await listExtras(this.repo, this.now, this.folder);
    const extras = new Map(
      [...this.extras].filter(
        ([path, { type }]) =>
          ![...foldersAbove(path), path].some((each) => paths.has(each)) && (type === 'folder' || !folders.has(path)),
      ),
    );
    if (!lstatIfExists(this.root)?.isDirectory()) remove(this.root);
    mkdirSync(this.root, { recursive: true });
    const breathe = breather(this.repo);
    const intact = new Set<string>();
    const clear = async (prefix: string) => {
      for (const name of readdirSync(join(this.root, prefix))) {
        await breathe();
        const path = prefix + name;
        const stamp = this.stampOf(path);
        if (stamp === FOLDER) await clear(`${path}/`);
        if (extras.has(path) && stamp === this.stamps.get(path)) intact.add(path);
        else if (stamp !== FOLDER || readdirSync(join(this.root, path)).length === 0) remove(join(this.root, path));
      }
    };
    await clear('');
    for (const [path, extra] of extras) {
      await breathe();
      if (!intact.has(path)) this.place(path, extra);
    }
    await fetchCommitted(
      this.repo,
      files.filter((file) => !file.raw),
    );
    // Each file is written anew, so that no build takes it for older than its output.
    await renderFiles(this.scratch, files, this.root, tree);
    for (const { path, mode } of files) if (mode === Mode.link) this.redirect(path);
    await this.makeRepository(head);
  }

  private stampOf(path: string): string | undefined {
    const stat = lstatIfExists(join(this.root, path));
    if (stat?.isDirectory() && (stat.mode & 0o700n) === 0o700n) return FOLDER;
    return stat && [stat.ino, stat.size, stat.mtimeNs, stat.ctimeNs].join();
  }

  private place(path: string, extra: Extra): void {
    const file = join(this.root, path);
    mkdirSync(extra.type === 'folder' ? file : dirname(file), { recursive: true });
    try {
      if (extra.type === 'link') this.link(path, extra.target);
      else if (extra.type === 'file') {
        copyFileSync(extra.source, file, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        utimesSync(file, extra.modified, extra.modified);
      }
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
    }
    this.stamps.set(path, this.stampOf(path));
  }

  private link(path: string, target: string): void {
    const file = join(this.root, path);
    const way = isAbsolute(target) ? target : relative(dirname(file), join(this.root, target)) || '.';
    // Windows lets anybody make a junction, but only to a folder.
    const isFolder =
      process.platform === 'win32' && lstatIfExists(resolveLinks(resolve(this.repo.root, target)))?.isDirectory();
    symlinkSync(way, file, isFolder ? 'junction' : 'file');
  }

  /** Turns a saved link that leads into the working tree to the same place in the copy. */
  private redirect(path: string): void {
    const [file, { root }] = [join(this.root, path), this.repo];
    if (!lstatIfExists(file)?.isSymbolicLink()) return;
    const way = readlinkSync(file);
    if (pathInside(this.root, resolve(dirname(file), way)) !== undefined) return;
    const named = resolve(root, dirname(path), way);
    const target = pathInside(root, named) ?? pathInside(root, resolveLinks(named));
    if (target === undefined) return;
    remove(file);
    this.link(path, target);
  }

  /** A linked worktree would share refs, settings and hooks with the user's. This only reads their objects. */
  private async makeRepository(head: string | null): Promise<void> {
    const { repo, root } = this;
    const place = { root, signal: repo.signal };
    await git(place, ['init', '--quiet', '--template=', `--object-format=${repo.objectFormat}`]);
    borrowObjects(join(root, '.git', 'objects'), this.objects);
    const shallow = join(repo.commonDir, 'shallow');
    if (existsSync(shallow)) copyFileSync(shallow, join(root, '.git', 'shallow'));
    mkdirSync(join(root, '.git', 'info'), { recursive: true });
    writeFileSync(join(root, '.git', 'info', 'exclude'), this.now.excludes ?? '');
    if (head === null) return;
    const refs = await git(repo, ['for-each-ref', '--format=create %(refname) %(objectname)', 'refs/tags/']);
    await git(place, ['update-ref', '--no-deref', '--stdin'], { input: `update HEAD ${head}\n${refs && `${refs}\n`}` });
    await git(place, ['read-tree', head]);
  }
}

const FOLDER = 'folder';

function borrowObjects(folder: string, from: string): void {
  for (const name of ['info', 'pack']) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'info', 'alternates'), `${from}\n`);
}
