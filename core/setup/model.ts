export const SETUP_AGENTS = ['claude', 'codex', 'gemini', 'copilot'] as const;
export type SetupAgent = (typeof SETUP_AGENTS)[number];

export const SCOPES = ['user', 'repo'] as const;
export type Scope = (typeof SCOPES)[number];

export interface SetupOptions {
  /** By default those that seem installed or, when removing, all. */
  agents?: SetupAgent[];
  scope?: Scope;
  remove?: boolean;
}

export interface SettingsEdit {
  /** With links resolved. */
  path: string;
  /** `null` stands for no file. */
  before: string | null;
  after: string | null;
}

export interface SkippedFile {
  path: string;
  /** Only `foreign` and `edited` are the user's choice. The others keep set-up from doing what was asked. */
  code: string;
  reason: string;
}

/**
 * The empty folders, files, objects and lists that set-up found and filled, each with its text.
 * Removal cannot otherwise tell them from those that it made.
 */
export type Empties = Record<string, string>;

export interface SetupPlan extends Required<SetupOptions> {
  /** The home folder, or the worktree. */
  root: string;
  files: SettingsEdit[];
  skipped: SkippedFile[];
  /** What is left to the user. */
  steps: string[];
  /** By path. */
  empties: Record<string, Empties>;
}

/** One thing that Cairn keeps in one file. Both edits throw where the file must be left alone. */
export interface Part {
  path: string;
  /** Files that would give the agent something else of the same name. */
  rivals?: string[];
  add(text: string | null, empties: Empties): string;
  remove(text: string, empties: Empties): string | null;
}

export const isFailure = ({ code }: SkippedFile): boolean => code !== 'foreign' && code !== 'edited';
