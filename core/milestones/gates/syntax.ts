import { isUtf8 } from 'node:buffer';
import { runGit } from '../../git/run';
import { textSetting } from '../../git/settings';
import { jsonFault } from '../../platform/json-syntax';
import type { Place } from '../model';
import { fileNamed, newContents } from './contents';
import { refuseAt, turnGate } from './gate';

export const whitespace = turnGate('whitespace', async ({ repo, snapshot, work }) => {
  const args = ['diff-tree', '-r', '--check', '-M', '--no-color', snapshot.scan.headTree, work.tree, '--'];
  // A CRLF file is no fault, unless the user's own setting says so.
  const rules = ['cr-at-eol', textSetting(repo, 'core.whitespace') ?? []].flat().join(',');
  const { code, stdout } = await runGit(repo, args, { config: { 'core.whitespace': rules }, allow: [2] });
  if (code === 0) return [];
  const paths = new Set(work.changes.map(({ path }) => path));
  const places = [...stdout.toString().matchAll(/^(.+):(\d+): ([a-zA-Z, ]+)\.?$/gm)]
    .map(([, path = '', line, detail]) => ({ path, line: Number(line), detail }))
    .filter(({ path }) => paths.has(path));
  return [{ message: "Git's whitespace check fails.", hint: 'Mend the lines that `git diff --check` names.', places }];
});

/** Files whose own readers accept comments and trailing commas. */
const WITH_COMMENTS = [
  /\.(jsonc|code-workspace|code-snippets)$/,
  /(^|\/)\.(vscode|devcontainer|zed)\//,
  /(^|[/.])[tj]sconfig([.-][^/]*)?\.json$/,
  /(^|\/)\.?(devcontainer|eslintrc|babelrc|oxlintrc|mocharc|markdownlint|cspell|tslint|typedoc|tsdoc)\.json$/,
  /(^|\/)(deno|turbo|nx|rush|api-extractor|pyrightconfig|launchSettings|appsettings(\.[^/]+)?)\.json$/,
  /language-configuration\.json$|color-theme\.json$/,
];

export const invalidJson = turnGate('invalid-json', async (facts) => {
  const places: Place[] = [];
  for await (const { path, content } of newContents(facts, fileNamed(/\.(jsonc?|code-workspace|code-snippets)$/i))) {
    const comments = WITH_COMMENTS.some((name) => name.test(path));
    const fault = jsonFault(new TextDecoder().decode(content), { comments });
    if (!isUtf8(content)) places.push({ path, detail: 'not UTF-8' });
    else if (fault) places.push({ path, line: fault.line, detail: fault.detail });
  }
  return refuseAt(places, 'JSON does not parse.', 'Mend the syntax, and save it as UTF-8.');
});
