import { isLiteral, isOrdinaryData } from '../appearance';
import { endOfMatch, lazyPattern, WORD_START, type Rule } from '../rule';
import { fullEnd, readValue } from '../values';

/** Another flag, the ports of `docker run -p`, or too little to be a password. */
const OTHER_ARGUMENT = /^-[a-zA-Z-]*(?:=|$)|^-[a-zA-Z]\d+$|^[\d.]+:[\d:]+$|^.{1,3}$/;

/** A place where a command or function takes a secret, so that any literal there is one. `before` leads up to it. */
export function argumentRule(callee: string, before: string): Rule {
  const lead = lazyPattern((/^[A-Z.]/.test(callee) ? '' : WORD_START) + callee.replace(/[.(]/g, '\\$&') + before);
  return {
    anchors: [callee],
    find(text, at) {
      const start = endOfMatch(lead(), text, at);
      const value = start > at ? readValue(text, start) : undefined;
      if (!value || !isLiteral(value.sample) || isOrdinaryData(value.sample)) return undefined;
      if (!value.quoted && OTHER_ARGUMENT.test(value.sample)) return undefined;
      return [{ start: value.start, end: fullEnd(text, value), kind: 'password' }];
    },
  };
}
