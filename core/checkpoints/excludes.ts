import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { textSetting, type Repo } from '../git/repo';
import { hasCode, isMissing } from '../platform/errors';

/** The ignore rules that no tree holds: the user's own, then `.git/info/exclude`. Undefined when there are none. */
export function readExcludes(repo: Repo): string | undefined {
  const own =
    textSetting(repo, 'core.excludesFile')?.replace(/^~(?=\/)/, homedir) ??
    join(process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config'), 'git', 'ignore');
  const rules = [resolve(repo.root, own), join(repo.commonDir, 'info', 'exclude')].flatMap(rulesIn);
  return rules.length > 0 ? rules.join('\n') : undefined;
}

function rulesIn(file: string): string[] {
  try {
    const lines = readFileSync(file, 'utf8')
      .replace(/^\ufeff/, '')
      .split(/\r?\n/);
    return lines.filter((line) => line !== '' && !line.startsWith('#'));
  } catch (error) {
    // Git goes on without such a file too.
    if (isMissing(error) || hasCode(error, 'EACCES', 'EPERM', 'EISDIR', 'ELOOP')) return [];
    throw error;
  }
}
