import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifExists } from '../../platform/files';
import { asRecord, asRecords, asString, parseRecord } from '../json';

async function entryIn(path: string, key: string, id: string): Promise<unknown> {
  const bytes = await ifExists(readFile(path));
  return asRecord((bytes && parseRecord(bytes))?.[key])[id];
}

export async function enabledSince(id: string, userFolder: string, root?: string): Promise<number | undefined> {
  const [installed] = asRecords(await entryIn(join(userFolder, 'plugins', 'installed_plugins.json'), 'plugins', id));
  if (!installed) return undefined;
  const own =
    root === undefined ? [] : ['settings.local.json', 'settings.json'].map((name) => join(root, '.claude', name));
  // The first that has a word on it decides.
  for (const path of [...own, join(userFolder, 'settings.json')]) {
    const enabled = await entryIn(path, 'enabledPlugins', id);
    if (enabled !== undefined)
      return enabled === true ? Date.parse(asString(installed.installedAt) ?? '') || 0 : undefined;
  }
  return undefined;
}
