import { isUtf8 } from 'node:buffer';
import { readRaw } from '../../checkpoints/snapshot';
import type { TreeChange } from '../../git/diff';
import { Mode } from '../../git/fast-import';
import { readObjects, streamObjects } from '../../git/objects';
import { textSetting } from '../../git/repo';
import { runGit } from '../../git/run';
import { jsonFault } from '../../platform/json-syntax';
import { findSecrets, isSecretFile, type SecretSpan } from '../../redaction/redact';
import type { FileLine } from '../model';
import { refuseAt, turnGate, type TurnFacts } from './gate';
import { MAX_FILE_BYTES } from './paths';

/** What Git LFS or an encrypting filter stores in place of a file. */
const isStandIn = (blob: Buffer) => /^(version https:\/\/git-lfs|\0GITCRYPT)/.test(blob.toString('latin1', 0, 32));

/** The new content of the changed files that `wanted` picks, one at a time. `large-file` refuses those left out. */
export async function* newContents(
  { repo, snapshot, work }: TurnFacts,
  wanted: (change: TreeChange) => boolean,
): AsyncGenerator<TreeChange & { content: Buffer }> {
  const changes = work.changes.filter((change) => change.after && wanted(change));
  if (changes.length === 0) return;
  const names = changes.map(({ after }) => `${after?.id ?? ''}\n`).join('');
  let index = 0;
  for await (const object of streamObjects(repo, names, MAX_FILE_BYTES)) {
    const change = changes[index++];
    if (!object || !change) throw new Error('Git lacks the content of a changed file.');
    if (!object.content) continue;
    const raw = isStandIn(object.content) ? snapshot.raw.find(({ path }) => path === change.path) : undefined;
    yield { ...change, content: raw ? (raw.content ?? readRaw(repo, raw.path)) : object.content };
  }
}

export const fileNamed =
  (name: RegExp) =>
  ({ path, after }: TreeChange): boolean =>
    after?.mode !== Mode.link && name.test(path);

// Without its NULs, the ASCII in a UTF-16 or binary file is searched too.
const textOf = (content: Buffer | undefined) => new TextDecoder().decode(content).replaceAll('\0', '');

/** Whole files are searched, not a patch: a key spans lines, and an attribute can hide a file from `git diff`. */
export const secret = turnGate('secret', async (facts) => {
  const files = facts.work.changes.filter(({ path, after }) => after && isSecretFile(path));
  const places: FileLine[] = [];
  for await (const { path, before, content } of newContents(facts, (change) => !isSecretFile(change.path))) {
    const text = textOf(content);
    const spans = findSecrets(text);
    if (spans.length === 0) continue;
    const [old] = await readObjects(facts.repo, before ? [before.id] : [], MAX_FILE_BYTES);
    for (const place of onAddedLines(text, spans, textOf(old?.content))) places.push({ path, ...place });
  }
  return [
    ...refuseAt(
      files.map(({ path }) => path),
      'These are private keys or environment files.',
      'Have Git ignore them.',
    ),
    ...refuseAt(places, 'Added lines hold what looks like a credential.', 'Read it from the environment instead.'),
  ];
});

function* onAddedLines(text: string, spans: SecretSpan[], before: string): Generator<Omit<FileLine, 'path'>> {
  const known = new Set(before.split('\n').map((line) => line.trimEnd()));
  let [start, next, reported] = [0, 0, -1];
  for (const [index, line] of text.split('\n').entries()) {
    while ((spans[next]?.end ?? Infinity) <= start) next++;
    const span = spans[next];
    start += line.length + 1;
    if (!span || span.start >= start || reported === next || known.has(line.trimEnd())) continue;
    reported = next;
    yield { line: index + 1, detail: span.kind };
  }
}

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
  return [{ message: "Git's whitespace check fails.", hint: 'Mend the whitespace on these lines.', places }];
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
  const places: FileLine[] = [];
  for await (const { path, content } of newContents(facts, fileNamed(/\.(jsonc?|code-workspace|code-snippets)$/i))) {
    const comments = WITH_COMMENTS.some((name) => name.test(path));
    const fault = jsonFault(new TextDecoder().decode(content), { comments });
    if (!isUtf8(content)) places.push({ path, detail: 'not UTF-8' });
    else if (fault) places.push({ path, line: fault.line, detail: fault.detail });
  }
  return refuseAt(places, 'JSON does not parse.', 'Mend the syntax, and save it as UTF-8.');
});
