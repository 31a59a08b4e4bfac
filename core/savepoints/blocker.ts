/** A reason why work cannot simply go on. Scripts match on `code`; `message` gives the cause and the next step. */
export interface Blocker {
  code: string;
  message: string;
}

export const blockerIf = (applies: boolean, code: string, message: string): Blocker[] =>
  applies ? [{ code, message }] : [];

export const blockerCodes = (blockers: Blocker[]): string[] => [...new Set(blockers.map(({ code }) => code))];
