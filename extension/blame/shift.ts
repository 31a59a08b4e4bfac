interface Position {
  line: number;
  character: number;
}

export interface Edit {
  range: { start: Position; end: Position };
  text: string;
}

/** Moves what is known of each line along with an edit. Nothing is known of a line that it touched. */
export function shiftLines<Known>(lines: (Known | undefined)[], { range, text }: Edit): (Known | undefined)[] {
  const { start, end } = range;
  const breaks = text.split('\n').length - 1;
  const keepsLast = end.character === 0 && (text === '' ? start.character === 0 : text.endsWith('\n'));
  const keepsFirst = !keepsLast && start.character > 0 && start.line === end.line && /^\r?\n/.test(text);
  const unknown = Array.from({ length: keepsLast || keepsFirst ? breaks : breaks + 1 }, () => undefined);
  return [
    ...lines.slice(0, start.line + (keepsFirst ? 1 : 0)),
    ...unknown,
    ...lines.slice(end.line + (keepsLast ? 0 : 1)),
  ];
}
