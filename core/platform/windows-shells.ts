// The commands of PowerShell and cmd in a POSIX shell's words, so that one set of rules judges them all.

const TWINS = new Map(
  Object.entries({
    cd: 'cd chdir set-location',
    pushd: 'pushd push-location',
    popd: 'popd pop-location',
    pwd: 'get-location',
    ls: 'dir get-childitem gci get-item resolve-path',
    cat: 'get-content gc out-string out-host out-null format-table format-list',
    head: 'select-object',
    grep: 'select-string sls findstr where-object',
    sort: 'sort-object',
    wc: 'measure-object',
    stat: 'test-path',
    echo: 'write-output write-host',
    which: 'get-command where where.exe',
    sleep: 'start-sleep',
    clear: 'clear-host cls',
  }).flatMap(([twin, names]) => names.split(' ').map((name) => [name, twin] as const)),
);

/** Only of a plain value, since anything else on the right is a command. */
const ASSIGNMENT = /^\$(?:env:)?(\w+) ?= ?(?:'([^']*)'|"([^"]*)"|(\d+|\$\w+))$/i;

/** Says which program's work a step does. Its options stay as they are, but for those before a folder to enter. */
export function inPosixWords(words: string[], typed: string[]): string[] {
  const [, variable, ...values] = (typed[0]?.startsWith('$') && ASSIGNMENT.exec(typed.join(' '))) || [];
  if (variable !== undefined) return ['export', `${variable}=${values.join('')}`];
  const [name = '', ...rest] = words;
  const twin = TWINS.get(name.toLowerCase());
  if (twin === undefined) return words;
  // Alone, `/d` is a drive in Git Bash.
  const hasOption =
    /^(?:cd|pushd)$/.test(twin) && rest.length > 1 && /^(?:\/d|-(?:literal)?path)$/i.test(rest[0] ?? '');
  return [twin, ...rest.slice(hasOption ? 1 : 0)];
}

export const inPosixOutput = (file: string): string => (/^(?:nul|\$null)$/i.test(file) ? '/dev/null' : file);
