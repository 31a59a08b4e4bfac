import { printParseErrorCode, visit } from 'jsonc-parser';

export interface SyntaxFault {
  line: number;
  column: number;
  detail: string;
}

/** The first fault in JSON. Unlike `JSON.parse`, it always gives the place, and never quotes what may be a secret. */
export function jsonFault(text: string, { comments = false } = {}): SyntaxFault | undefined {
  if (isJson(text)) return undefined;
  let fault: SyntaxFault | undefined;
  visit(
    text,
    {
      onError(code, offset, _length, line, column) {
        if (fault) return;
        const general = printParseErrorCode(code)
          .replace(/\B(?=[A-Z])/g, ' ')
          .toLowerCase();
        const detail = commonSlip(text.slice(0, offset).trimEnd(), text.slice(offset)) ?? general;
        fault = { line: line + 1, column: column + 1, detail };
      },
    },
    { disallowComments: !comments, allowTrailingComma: comments, allowEmptyContent: comments },
  );
  return comments ? fault : (fault ?? { line: 1, column: 1, detail: 'not JSON' });
}

/** Names the slips that people and agents make most, which the parser only calls an invalid symbol or a missing value. */
function commonSlip(before: string, rest: string): string | undefined {
  if (before === '' && rest === '') return 'the file is empty';
  if (before.endsWith(',') && /^[\]}]/.test(rest)) return 'a comma before the closing bracket';
  if (/^\/[/*]/.test(rest)) return 'a comment';
  if (rest.startsWith('```')) return 'a Markdown code fence';
  if (/^['‘’“”]/.test(rest)) return 'a quote other than "';
  return undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
