import { basename, dirname, join } from 'node:path';
import { CairnError } from '../../platform/errors';
import type { SavepointDocument } from '../format/document';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from '../format/fields';
import { parseSavepoint } from '../format/parse';
import { MAX_FILE_BYTES } from '../format/read';
import { readSavepoint } from '../inspect';
import { diskInputs, readDiskFacts, type DiskFacts } from '../lint/disk';
import { lintDetail, lintSavepoint } from '../lint/lint';
import type { Problem } from '../lint/problem';
import { checkWorkspace, lintWorkspace, workspaceInputs, type WorkspaceFacts } from '../lint/workspace';
import { completeSavepoint, type Completion } from './completion';
import { hoverSavepoint, type Hover } from './hover';
import { findLinks, findRoot, type FileLink } from './links';

export interface OpenFileOptions {
  /** When false, only the text is read: no disk, no Git. */
  trusted: boolean;
  onProblems: (problems: readonly Problem[]) => void;
  onError: (error: unknown) => void;
}

/** More than anyone reads, and few enough to send on every keystroke. */
const MAX_PROBLEMS = 1000;

const TOO_LARGE: Problem = {
  code: 'file-too-large',
  severity: 'error',
  message: 'This file is larger than the limit of 2 MB, so it is not checked.',
  range: { start: 0, end: 0 },
};

/**
 * A Savepoint or detail file for as long as an editor has it open. Its text is linted at once on each change, with
 * what is known of the disk and of Git; those are read in the background, and only when there is cause.
 */
export class OpenFile {
  problems: readonly Problem[] = [];
  private document = parseSavepoint('');
  private tooLarge = false;
  private foundRoot: Promise<string> | undefined;
  private readonly disk: BackgroundCheck<DiskFacts>;
  private readonly workspace: BackgroundCheck<WorkspaceFacts>;
  private readonly besideSavepoint: BackgroundCheck<boolean>;

  constructor(
    private readonly path: string,
    private readonly options: OpenFileOptions,
  ) {
    const listeners = { onResult: () => this.lint(), onError: options.onError };
    this.disk = new BackgroundCheck(() => readDiskFacts(path, this.document), listeners);
    this.workspace = new BackgroundCheck(() => checkWorkspace(path, this.document), listeners);
    this.besideSavepoint = new BackgroundCheck(() => isDetailOnDisk(path), listeners);
  }

  setText(text: string): void {
    this.tooLarge = Buffer.byteLength(text) > MAX_FILE_BYTES;
    this.document = parseSavepoint(this.tooLarge ? '' : text);
    if (this.options.trusted) {
      const savepoint = this.savepoint();
      this.disk.follow(savepoint && diskInputs(savepoint));
      this.workspace.follow(savepoint?.marker && workspaceInputs(savepoint));
      this.besideSavepoint.follow(basename(this.path) === SAVEPOINT_FILE ? undefined : this.path);
    }
    this.lint();
  }

  /** Whether the repository has the Checkpoint that this Savepoint cites. */
  get restorable(): boolean {
    const facts = this.workspace.result;
    return facts !== undefined && 'report' in facts && facts.report.checkpoint !== null;
  }

  /** To be called when files or Git state may have changed. */
  recheck(): void {
    for (const check of [this.disk, this.workspace, this.besideSavepoint]) check.repeat();
  }

  close(): void {
    for (const check of [this.disk, this.workspace, this.besideSavepoint]) check.follow(undefined);
  }

  complete(offset: number): Completion[] {
    const savepoint = this.savepoint();
    return savepoint ? completeSavepoint(savepoint, offset, this.path) : [];
  }

  hover(offset: number): Hover | undefined {
    const savepoint = this.savepoint();
    return savepoint && hoverSavepoint(savepoint, offset);
  }

  async links(): Promise<FileLink[]> {
    const savepoint = this.savepoint();
    return savepoint && this.options.trusted ? findLinks(savepoint, this.path, await this.root()) : [];
  }

  /** Links are asked for after each edit, which must not start Git. */
  private root(): Promise<string> {
    return (this.foundRoot ??= findRoot(this.path));
  }

  private savepoint(): SavepointDocument | undefined {
    return !this.tooLarge && isSavepoint(this.path, this.document) ? this.document : undefined;
  }

  private lint(): void {
    this.problems = this.findProblems();
    this.options.onProblems(this.problems.slice(0, MAX_PROBLEMS));
  }

  private findProblems(): Problem[] {
    const { path, document } = this;
    const isDetail = looksLikeDetail(path) || this.besideSavepoint.result === true;
    if (!isDetail && !isSavepoint(path, document)) return [];
    if (this.tooLarge) return [TOO_LARGE];
    if (isDetail) return lintDetail(document);
    const workspace = this.workspace.result;
    const saved = workspace && 'report' in workspace ? workspace.saved : undefined;
    return [
      ...lintSavepoint(document, { path, disk: this.disk.result, saved }),
      ...(workspace ? lintWorkspace(document, workspace) : []),
    ];
  }
}

const inSavepointFolder = (file: string): boolean => basename(dirname(file)) === SAVEPOINT_FOLDER;

/** Other projects have a `SAVEPOINT.md` too, such as the manual of the SQL statement. */
const isSavepoint = (file: string, document: SavepointDocument): boolean =>
  basename(file) === SAVEPOINT_FILE && (document.marker !== undefined || inSavepointFolder(file));

/** Where the Savepoint would be if this were one of its detail files. */
function savepointBeside(file: string): string | undefined {
  if (basename(dirname(file)) !== 'details' || !file.endsWith('.md')) return undefined;
  return join(dirname(dirname(file)), SAVEPOINT_FILE);
}

/** Judges by the path alone, for when the disk may not be read. */
function looksLikeDetail(file: string): boolean {
  const savepoint = savepointBeside(file);
  return savepoint !== undefined && inSavepointFolder(savepoint);
}

async function isDetailOnDisk(file: string): Promise<boolean> {
  const savepoint = savepointBeside(file);
  if (savepoint === undefined) return false;
  try {
    return isSavepoint(savepoint, await readSavepoint(savepoint));
  } catch (error) {
    if (error instanceof CairnError) return false;
    throw error;
  }
}

interface Listeners {
  onResult: () => void;
  onError: (error: unknown) => void;
}

/** Keeps the result of a slow check at hand. One run goes at a time, and all requests made during it share the next. */
class BackgroundCheck<Result> {
  /** The latest result for the present inputs. */
  result: Result | undefined;
  private inputs: string | undefined;
  private running = false;
  private wanted = false;

  constructor(
    private readonly check: () => Promise<Result>,
    private readonly listeners: Listeners,
  ) {}

  /** Runs the check if `inputs`, a digest of what it reads from the text, has changed. `undefined` turns it off. */
  follow(inputs: string | undefined): void {
    if (inputs === this.inputs) return;
    this.inputs = inputs;
    this.result = undefined;
    this.repeat();
  }

  /** Runs it again. The result so far stays meanwhile, so that warnings do not flicker. */
  repeat(): void {
    this.wanted = this.inputs !== undefined;
    if (!this.running) void this.run();
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.wanted) {
      this.wanted = false;
      const { inputs } = this;
      try {
        const result = await this.check();
        if (inputs !== this.inputs) continue;
        this.result = result;
        this.listeners.onResult();
      } catch (error) {
        this.listeners.onError(error);
      }
    }
    this.running = false;
  }
}
