import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifExists, modifiedAt } from '../../platform/files';
import { asRecord, asString, parseRecord } from '../json';

export async function enabledSince(userFolder: string, root = homedir()): Promise<number | undefined> {
  const extensions = join(userFolder, 'extensions');
  const since = modifiedAt(join(extensions, 'cairn', '.gemini-extension-install.json'));
  if (since === undefined) return undefined;
  const bytes = await ifExists(readFile(join(extensions, 'extension-enablement.json')));
  const { overrides } = asRecord((bytes && parseRecord(bytes))?.cairn);
  const here = `/${root.replaceAll('\\', '/')}/`.replace(/^\/\//, '/');
  // A rule is a folder, with `*` for those below it and `!` to disable. The last that fits decides.
  const rule = (Array.isArray(overrides) ? overrides : []).map(asString).findLast((each = '') => {
    const folder = each.replace(/^!/, '');
    return folder.endsWith('*') ? here.startsWith(folder.slice(0, -1)) : here === folder;
  });
  return rule?.startsWith('!') ? undefined : since;
}
