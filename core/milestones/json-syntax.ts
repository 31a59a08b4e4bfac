import { printParseErrorCode, visit } from 'jsonc-parser';

export interface SyntaxFault {
  line: number;
  detail: string;
}

/** The first fault in JSON. It never quotes the text, which may hold a secret. */
export function jsonFault(text: string, { comments = false } = {}): SyntaxFault | undefined {
  if (isJson(text)) return undefined;
  let fault: SyntaxFault | undefined;
  visit(
    text,
    {
      onError(code, _offset, _length, line) {
        const detail = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ');
        fault ??= { line: line + 1, detail: detail.toLowerCase() };
      },
    },
    { disallowComments: !comments, allowTrailingComma: comments, allowEmptyContent: comments },
  );
  return comments ? fault : (fault ?? { line: 1, detail: 'not JSON' });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
