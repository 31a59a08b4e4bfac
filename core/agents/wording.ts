import { PROFILES } from './profiles';
import type { SessionEvent } from './session';

// What sort of prompt or call an event is, as far as its words tell.

/** `filler` lets the agent go on, `housekeeping` is about the conversation itself, and only a `task` asks for work. */
export type PromptKind = 'task' | 'filler' | 'housekeeping';

const FILLER_WORDS = new Set(
  `y yes yeah yep no nope ok okay k sure fine good great nice cool perfect right thanks thank thx you please pls hi hello
  hey continue proceed resume go keep carry going on ahead do it that this so and then now next step try again retry
  lgtm looks sounds approved done what else anything where we left off from pick up the work with both all a b c option
  let lets s 继续 好 好的 是 是的 谢谢 はい 続けて 네 계속 да ja weiter oui si sí`.split(/\s+/),
);
const OWN_COMMAND =
  /^[/$](?:skill:)?(?:cairn|savepoint|checkpoint|compact|compress|clear|resume|rewind|model|status|cost|context|help|exit|quit|config|login|mcp|memory|permissions|usage)(?![\w-])/;
const ABOUT_SAVING =
  /^(?:(?:ok|okay|now|please|can you|could you)\W+)*(?:(?:create|make|write|take|save|load|resume|do|run|continue)(?: (?:from|a|an|the|new|last|latest|this|our|my))* (?:savepoint|checkpoint|hand-?off|cairn \w+|progress|session|context)|savepoint|save|stash)(?:\W+(?:now|please|here|for me|and continue))*\W*$/i;

/** Starts the prompt that Cairn opens an agent with. The work that it resumes is the task. */
export const RESUME_OPENING = 'Resume earlier work.';

export function classifyPrompt(text: string): PromptKind {
  const prompt = text.trim();
  if (prompt.startsWith('!') || prompt.startsWith(RESUME_OPENING) || OWN_COMMAND.test(prompt)) return 'housekeeping';
  if (prompt.length > 200) return 'task';
  if (ABOUT_SAVING.test(prompt)) return 'housekeeping';
  const words = prompt.toLowerCase().match(/\p{L}+/gu) ?? [];
  if (words.length <= 3 && /^(?:continue|proceed|keep going|go on)\b/i.test(prompt)) return 'filler';
  return words.every((word) => FILLER_WORDS.has(word)) ? 'filler' : 'task';
}

export const isConsent = (prompt: string): boolean =>
  /^(?:y|yes|yeah|yep|sure|go ahead|do it|please do)\b/i.test(prompt.trim()) && !/\bno(?:pe)?\b/i.test(prompt);

/** An agent's editor may put the open files ahead of what was typed. */
export const typedPart = (prompt: string): string =>
  PROFILES.flatMap(({ wording }) => wording?.promptHeading ?? []).reduce(
    (rest, heading) => rest.split(heading).at(-1) ?? rest,
    prompt,
  );

/** Whether a call asks Cairn for a handoff, from a shell or through MCP. */
export function isSaveCall({ tool, text }: SessionEvent): boolean {
  if (/cairn.*(?:save|text)|savepoint/i.test(tool?.name ?? '')) return true;
  const command = tool?.command ?? (tool?.name === 'exec' ? text : '');
  return /\b(?:cairn(?:\.cmd)?|cli\.js)["']? (?:--repo \S+ )?(?:save|text)\b|cairn\w*_save/.test(command);
}

export const isInterruption = ({ role, text }: SessionEvent): boolean =>
  role === 'system' && PROFILES.some(({ wording }) => wording?.interruption?.test(text));
