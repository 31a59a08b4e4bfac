import { PROFILES } from '../agents/profiles';
import type { SessionEvent } from '../agents/session';

// The little that is told by its words. Text in a language that no list here knows is weighed by its structure alone.

/** `filler` lets the agent go on, `housekeeping` is about the conversation itself, and only a `task` asks for work. */
export type PromptKind = 'task' | 'filler' | 'housekeeping';

const FILLER_WORDS = new Set(
  `y yes yeah yep no nope ok okay k sure fine good great nice cool perfect right thanks thank thx you please pls hi hello
  hey continue proceed resume go keep carry going on ahead do it that this so and then now next step try again retry
  lgtm looks sounds approved done what else anything where we left off from pick up the work with both all a b c option
  let lets s 继续 好 好的 是 是的 谢谢 はい 続けて 네 계속 да ja weiter oui si sí`.split(/\s+/),
);
const OWN_COMMAND =
  /^[/$](?:cairn|savepoint|checkpoint|compact|compress|clear|resume|rewind|model|status|cost|context|help|exit|quit|config|login|mcp|memory|permissions|usage)(?![\w-])/;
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

const REFUSING = /^\W*(?:no|nope|stop|actually)\b|^(?:nein|non|нет|不对|不行|いいえ|いや|아니)(?![a-zа-я])/iu;

export const opensWithNo = (sentence: string): boolean => REFUSING.test(sentence);

const BINDING = [
  REFUSING,
  /\b(?:(?:never|always)(?! (?:\w+(?:[^su]s|ed)|been|seen|got)\b)|must(?:n['’]?t)?|from now on|no longer|instead|rather|avoid|let['’]?s not|(?:don['’]?t|do not|shouldn['’]?t|should not)(?! (?:know|understand|see|get|remember)\b))\b/i,
  /(?<!\p{L})(?:nie(?:mals)?|immer(?! noch| wieder)|keinesfalls|(?:^|(?:bitte|verwende|benutze|nutze) )keine\p{L}*|bitte nicht|statt(?:dessen)?|nein|jamais|toujours|plutôt|ne \p{L}+ (?:pas|plus)|n['’]\p{L}+ (?:pas|plus)|nunca|siempre|sempre|en (?:vez|lugar) de|no (?:uses?|hagas|toques|cambies)|em vez de|não (?:use|faça|altere)|invece|никогда|всегда|нельзя|вместо|нет|не (?:надо|нужно|\p{L}+(?:ай|уй|яй)(?:те)?))(?!\p{L})/iu,
  /不要|不能(?=使?用|修?改|删|动|有)|不用|不准|不得|禁止|必须|必須|务必|一律|永远|始终|改用|改成|别[用改动再]|ないで|必ず|絶対|常に|代わりに|やめ|ではなく|지 ?마|말고|반드시|항상|절대|대신/,
];

/** Whether a person's sentence is worded as a rule, or as a change of course. */
export const soundsBinding = (sentence: string): boolean => BINDING.some((words) => words.test(sentence));

const ORDINALS = [
  /\bthe (?:first|former)\b|\b(?:erste|premi[eè]re?|primer[oa])\b|перв[ыоу]|第一|最初/i,
  /\bthe (?:second|latter)\b|\b(?:zweite|deuxième|segund[oa])\b|втор[оу]|第二/i,
  /\bthe third\b|\b(?:dritte|troisième|tercer[oa])\b|трет[иь]|第三/i,
];

/** The place in a list, from 0, that a reply picks in words. The last is -1. */
export function ordinalIn(reply: string): number | undefined {
  const at = ORDINALS.findIndex((words) => words.test(reply));
  return at >= 0 ? at : /\bthe last (?:one|option)\b/i.test(reply) ? -1 : undefined;
}

const ANNOUNCING =
  /^(?:(?:ok(?:ay)?|now|next|first|then|so)\W+)*(?:let me|let['’]s|I['’]ll|I will|I['’]m (?:now |also )?\w+ing|I am \w+ing|I need to)\b/i;

/** Whether an agent's sentence only says what it is about to do. */
export const announces = (sentence: string): boolean => ANNOUNCING.test(sentence);

/** The agents' own templates for a summary are in English, whatever the conversation is in. */
export const SUMMARY_WORDS = {
  frame: /\b(?:this session is|conversation|summary|transcript|left (?:it )?off|language model)\b/i,
  lasting:
    /pending|next|remain|to.?do|open|current|decision|problem|constraint|preference|goal|intent|knowledge|plan|task/i,
  retold: /^\W*(?:\d+\W+)?(?:analysis|all user messages|files and code|file.system|recent.actions|key technical)/i,
};
