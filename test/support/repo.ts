import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createCheckpoint } from '../../core/checkpoints/create';
import { openRepo } from '../../core/git/repo';
import { tempFolder } from './environment';

/** Content by path. `null` deletes. */
export type Files = Record<string, string | Buffer | null>;

/** A throwaway repository, driven as a user would: by the file system and real Git. */
export class TestRepo {
  constructor(readonly root: string) {}

  path(name: string) {
    return join(this.root, name);
  }

  /** Core's view of the repository as it is now. */
  open() {
    return openRepo(this.root);
  }

  git(...args: string[]) {
    const options = { cwd: this.root, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 } as const;
    return execFileSync('git', args, options).replace(/\n$/, '');
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) rmSync(this.path(name), { recursive: true, force: true });
      else {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), content);
      }
    }
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  exists(name: string) {
    return existsSync(this.path(name));
  }

  /** Writes the files, commits everything, and returns the commit. */
  commit(files: Files = {}, message = 'Change the files') {
    this.write(files);
    this.git('add', '-A');
    this.git('-c', 'maintenance.auto=false', 'commit', '--quiet', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  async checkpoint(description?: string) {
    return (await createCheckpoint(await this.open(), { kind: 'manual', description })).checkpoint;
  }

  clone() {
    const root = tempFolder('clone');
    this.git('clone', '--quiet', this.root, root);
    return withIdentity(new TestRepo(root));
  }
}

/** A repository on `main`, with `files` as its first commit. Without them it has no commit. */
export function tempRepo(files?: Files, options: { objectFormat?: string; config?: Record<string, string> } = {}) {
  const repo = new TestRepo(tempFolder('repo'));
  cpSync(emptyRepo(options.objectFormat ?? 'sha1'), repo.root, { recursive: true });
  for (const [key, value] of Object.entries(options.config ?? {})) repo.git('config', key, value);
  if (files) repo.commit(files, 'Start');
  return repo;
}

const emptyRepos = new Map<string, string>();

/** Made once and then copied, which costs less than starting Git. */
function emptyRepo(objectFormat: string) {
  if (!emptyRepos.has(objectFormat)) {
    const repo = new TestRepo(tempFolder('empty'));
    repo.git('init', '--quiet', '--template=', '--initial-branch=main', `--object-format=${objectFormat}`);
    mkdirSync(repo.path('.git/hooks'));
    repo.write({ '.git/info/exclude': '' });
    emptyRepos.set(objectFormat, withIdentity(repo).root);
  }
  return emptyRepos.get(objectFormat);
}

function withIdentity(repo: TestRepo) {
  appendFileSync(repo.path('.git/config'), '[user]\n\tname = Test\n\temail = test@example.invalid\n');
  return repo;
}
