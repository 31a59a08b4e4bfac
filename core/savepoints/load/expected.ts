import picomatch from 'picomatch';

/** A pattern with more wildcards than this could take very long to match. */
const MAX_WILDCARDS = 5;

/** Which paths the prose under "Expected drift" names: files, folders and globs. */
export function expectedDrift(text: string): (path: string) => boolean {
  const names = /^none\b/i.test(text) ? [] : text.split('\n').flatMap(namesIn);
  const plain = new Set(names.map((name) => name.replace(/^\.\/|\/$/g, '')));
  const globs = names
    .filter((name) => name.includes('*') && name.length < 256 && name.split(/\*+/).length <= MAX_WILDCARDS + 1)
    .map((name) => picomatch(name, { dot: true, noextglob: true, nobrace: true, basename: !name.includes('/') }));
  return (path) =>
    path.split('/').some((_, depth, parts) => plain.has(parts.slice(0, depth + 1).join('/'))) ||
    globs.some((matches) => matches(path));
}

/** In a sentence, a word is a path only if it is in backticks or looks like one. "The docs" names no folder. */
function namesIn(line: string): string[] {
  const item = line.trim().replace(/^[-*+] /, '');
  const quoted = [...item.matchAll(/`([^`]+)`/g)].map(([, name = '']) => name);
  const rest = item.replace(/`[^`]+`/g, '`');
  const words = rest.split(/[\s,;()]+/).map((word) => word.replace(/[.:]$/, ''));
  return [...quoted, ...rest.split(/[,;]/).map((part) => part.trim()), ...words.filter((word) => /[./]/.test(word))];
}
