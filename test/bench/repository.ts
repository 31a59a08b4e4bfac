import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { toolFolder } from '../../scripts/programs';
import { tempFolder } from '../support/environment';

/** The path of a generated repository's nth file. Fifty files share a folder, and twenty folders a package. */
export const sourcePath = (n: number) =>
  `packages/p${Math.floor(n / 1000)}/src/d${Math.floor(n / 50) % 20}/module-${n}.ts`;

const sourceText = (n: number) =>
  Array.from({ length: 20 + (n % 40) }, (_, line) => `export const value${line} = ${n * 31 + line};\n`).join('');

/** A fresh, clean checkout of one commit with this many files. The commit is generated once and cached. */
export function largeRepository(files: number, env: NodeJS.ProcessEnv) {
  const git = (args: string[], input?: string) => execFileSync('git', args, { env, input });
  const cached = toolFolder(`bench-${files}-files.git`);
  if (!existsSync(cached)) {
    const partial = `${cached}.${process.pid}`;
    git(['init', '--quiet', '--bare', '--initial-branch=main', partial]);
    git(['-C', partial, 'fast-import', '--quiet'], importStream(files));
    renameSync(partial, cached);
  }
  const folder = tempFolder();
  git(['clone', '--quiet', cached, folder]);
  // Git reads again every file that is as new as its index. A checkout in use is past that.
  execFileSync(process.execPath, ['--eval', 'setTimeout(() => {}, 1100)']);
  git(['-C', folder, 'status']);
  return folder;
}

export const EDITED_FILES = 20;

/** Appends a line to files spread over the whole checkout. */
export function editFiles(folder: string, files: number) {
  for (let n = 0; n < files; n += files / EDITED_FILES) appendFileSync(path.join(folder, sourcePath(n)), '// edited\n');
}

function importStream(files: number) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  return [
    'commit refs/heads/main\ncommitter Cairn tests <tests@cairn.invalid> 1700000000 +0000\n',
    data('Generate the sources'),
    ...Array.from({ length: files }, (_, n) => `M 100644 inline ${sourcePath(n)}\n${data(sourceText(n))}`),
  ].join('');
}
