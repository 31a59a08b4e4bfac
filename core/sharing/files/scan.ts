import { Mode } from '../../git/fast-import';
import { streamObjects } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { git } from '../../git/run';
import { CairnError } from '../../platform/errors';
import { formatBytes, MB, quotePath } from '../../platform/text';
import { isSecretFile } from '../../redaction/files';
import { findSecrets } from '../../redaction/find';

export interface FileSecret {
  commit: string;
  /** Null for the commit's message. */
  path: string | null;
  /** Null when the file's name gives it away. */
  line: number | null;
  kind: string;
}

interface Written {
  commit: string;
  path: string | null;
  id: string;
  /** What the commit's parents have at that path. */
  earlier: string[];
}

const MAX_SCANNED_BYTES = 100 * MB;

/** The first secret that each of these commits adds to each file. One that a later commit took out would still go. */
export async function scanCommits(repo: Repo, commits: string[]): Promise<FileSecret[]> {
  const messages = commits.map((id) => ({ commit: id, path: null, id, earlier: [] }));
  const written: Written[] = [...(await writtenFiles(repo, commits)), ...messages];
  const names = written.flatMap(({ id, earlier }) => [id, ...earlier].map((each) => `${each}\n`)).join('');
  const objects = streamObjects(repo, names, MAX_SCANNED_BYTES);
  const next = async () => {
    const result = await objects.next();
    return result.done ? undefined : result.value?.content;
  };
  const secrets: FileSecret[] = [];
  try {
    for (const { commit, path, earlier } of written) {
      const content = await next();
      if (!content) throw unreadable(path ?? commit);
      // Whole files are scanned, since a key spans lines, and attributes can hide a file from a patch.
      const text = content.toString('utf8', path === null ? content.indexOf('\n\n') + 2 : 0);
      let added = findSecrets(text);
      for (let count = earlier.length; count > 0; count--) {
        const before = await next();
        const known = secretsIn(added.length > 0 ? (before?.toString() ?? '') : '');
        added = added.filter(({ start, end }) => !known.has(text.slice(start, end)));
      }
      const [first] = added;
      if (path !== null && isSecretFile(path)) secrets.push({ commit, path, line: null, kind: 'secret-file' });
      else if (first)
        secrets.push({ commit, path, line: text.slice(0, first.start).split('\n').length, kind: first.kind });
    }
  } finally {
    await objects.return(undefined);
  }
  return secrets;
}

const secretsIn = (text: string) => new Set(findSecrets(text).map(({ start, end }) => text.slice(start, end)));

/** Of a merge, the files that differ from every parent. The others are in a commit of their own. */
async function writtenFiles(repo: Repo, commits: string[]): Promise<Written[]> {
  const args = ['diff-tree', '--stdin', '-r', '-z', '-c', '--raw', '--root', '--no-renames', '--no-abbrev'];
  const output = await git(repo, args, { input: commits.map((id) => `${id}\n`).join('') });
  const written: Written[] = [];
  let commit = '';
  for (const [, header, colons = '', record = '', path = ''] of output.matchAll(/(\w+)\0|(:+)([^\0]*)\0([^\0]*)\0/g)) {
    commit = header ?? commit;
    const [fields, parents] = [record.split(' '), colons.length];
    const earlier = fields.slice(parents + 1, -1);
    const id = earlier.pop();
    if (id !== undefined && /[^0]/.test(id) && fields[parents] !== Mode.submodule)
      written.push({ commit, path, id, earlier });
  }
  return written;
}

function unreadable(path: string): CairnError {
  const cause = `is missing or larger than ${formatBytes(MAX_SCANNED_BYTES)}`;
  return new CairnError('unscannable-file', `${quotePath(path)} ${cause}, so it cannot be checked. Nothing was sent.`, {
    hint: 'Commit it and push it with Git, then save and push again.',
  });
}
