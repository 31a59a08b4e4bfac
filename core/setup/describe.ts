import { structuredPatch } from 'diff';
import { join } from 'node:path';
import { agentName } from '../agents/session';
import { pathInside } from '../platform/paths';
import { redact } from '../redaction/redact';
import type { SettingsEdit, SetupPlan } from './model';

export const changeOf = ({ before, after }: SettingsEdit): 'create' | 'change' | 'delete' =>
  before === null ? 'create' : after === null ? 'delete' : 'change';

/** A file's change as the hunks of a unified diff. Settings hold keys, and the reader may be an agent, so it is redacted. */
export function diffOf({ before, after }: SettingsEdit): string {
  const { hunks } = structuredPatch('', '', before ?? '', after ?? '', '', '', { context: 2 });
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines.filter((line) => line[0] !== '\\')]);
  return redact(lines.join('\n').replaceAll('\r', '')).text;
}

export function shortPath({ root, scope }: SetupPlan, path: string): string {
  const inside = pathInside(root, path);
  if (inside === undefined) return path;
  return join(scope === 'user' ? '~' : '', inside);
}

/** A skill or command that comes or goes whole is only named. */
const showsDiff = (file: SettingsEdit) => changeOf(file) === 'change' || /(\.json|config\.toml)$/.test(file.path);

/** The plan for a person: with diffs as a preview, or in short once it is `applied`. */
export function describeSetup(plan: SetupPlan, applied = false): string {
  const names = new Intl.ListFormat('en').format(plan.agents.map(agentName));
  const where = plan.scope === 'user' ? 'for this user' : 'in this repository';
  const heading = `${plan.remove ? 'Disconnecting' : 'Connecting'} ${names} ${where}`;
  const files = plan.files.map((file) => {
    const line = `${changeOf(file)}${applied ? 'd' : ''} ${shortPath(plan, file.path)}`;
    return applied || !showsDiff(file) ? line : `${line}\n${diffOf(file).replace(/^/gm, '    ')}`;
  });
  const list = (title: string, items: string[]) => (items.length > 0 ? [[title, ...items].join('\n  ')] : []);
  return [
    files.length > 0 ? `${heading}:\n\n${files.join('\n')}` : `${heading}: nothing to change.`,
    ...list(
      'Left alone:',
      plan.skipped.map(({ path, reason }) => `${shortPath(plan, path)}: ${reason}`),
    ),
    ...list('Left to you:', plan.steps),
  ].join('\n\n');
}
