import { readObjects } from '../../git/objects';
import { isSecretFile } from '../../redaction/files';
import { findSecrets, type SecretSpan } from '../../redaction/find';
import type { Place } from '../model';
import { newContents } from './contents';
import { refuseAt, turnGate } from './gate';
import { MAX_FILE_BYTES } from './paths';

// Without its NULs, the ASCII in a UTF-16 or binary file is searched too.
const textOf = (content: Buffer | undefined) => new TextDecoder().decode(content).replaceAll('\0', '');

/** Whole files are searched, not a patch: a key spans lines, and an attribute can hide a file from `git diff`. */
export const secret = turnGate('secret', async (facts) => {
  const files = facts.work.changes.filter(({ path, after }) => after && isSecretFile(path));
  const places: Place[] = [];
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

function* onAddedLines(text: string, spans: SecretSpan[], before: string): Generator<Omit<Place, 'path'>> {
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
