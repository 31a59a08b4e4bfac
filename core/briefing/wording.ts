// The little that is told by its words. Text in a language that no list here knows is weighed by its structure alone.

const REFUSING = /^\W*(?:no|nope|stop|actually)\b|^(?:nein|non|нет|不对|不行|いいえ|いや|아니)(?![a-zа-я])/iu;

export const opensWithNo = (sentence: string): boolean => REFUSING.test(sentence);

const BINDING = [
  REFUSING,
  /\b(?:(?:never|always)(?! (?:\w+(?:[^su]s|ed)|been|seen|got)\b)|must(?:n['’]?t)?|from now on|no longer|instead|rather|avoid|let['’]?s not|(?:don['’]?t|do not|shouldn['’]?t|should not)(?! (?:know|think|understand|see|get|remember)\b))\b/i,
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

/** People often leave out the question mark. */
export const opensAsQuestion = (sentence: string): boolean =>
  /^(?:also |so |and |but )*(?:what|how|why|is|does|do (?:we|you|I|they)|explain|has)\b/i.test(sentence);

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
