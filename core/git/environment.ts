/** Git exports these to hooks and aliases. Inherited, they would aim our commands at another repository or index. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

/** The user's own environment, with their credentials and settings, but no longer tied to one repository. */
export function userEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
}

export function plumbingEnvironment(): NodeJS.ProcessEnv {
  return {
    ...userEnvironment(),
    // Failures are recognised by their English text.
    LC_ALL: 'C',
    // Otherwise a read refreshes the user's index, under their `index.lock`.
    GIT_OPTIONAL_LOCKS: '0',
    // `[brackets]` and `*` are parts of names.
    GIT_LITERAL_PATHSPECS: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_TERMINAL_PROMPT: '0',
  };
}

export const PLUMBING_OPTIONS = [
  // Cairn's own refs and private indexes are no business of the user's hooks.
  'core.hooksPath=/dev/null',
  // A file system monitor answers for the user's index, and may lag.
  'core.fsmonitor=',
  // A private index must not leave a shared half in the Git directory.
  'core.splitIndex=false',
  // Line endings that would not survive a round trip are no reason to refuse a snapshot.
  'core.safecrlf=false',
  // With `always`, a reflog would keep pruned Checkpoints and forgotten Points alive.
  'core.logAllRefUpdates=false',
  // Files are written aside before they go into place, which can take a path past Windows' 260 characters.
  'core.longPaths=true',
  // Wait for another writer's ref lock longer than Git's 100 ms.
  'core.filesRefLockTimeout=2000',
  'core.packedRefsTimeout=5000',
].flatMap((setting) => ['-c', setting]);
