const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

/** The files that an `apply_patch` call names. Several agents offer that tool. */
export const patchedPaths = (patch: string): string[] =>
  [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path.trim());
