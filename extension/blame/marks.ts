import * as vscode from 'vscode';
import { requestOf } from '../../core/history/blame';
import { oneLine } from '../../core/platform/text';
import type { NotedOrigin } from '../../core/workflows/blame-notes';
import { writerOf } from '../points/appearance';

/** The gutter takes only an image, which cannot use the theme's colours. */
function bar(width: number): vscode.TextEditorDecorationType {
  const image = (colour: string) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 18"><rect x="10" width="${width}" height="18" fill="${colour}"/></svg>`;
    const gutterIconPath = vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`);
    return { gutterIconPath, gutterIconSize: 'cover' };
  };
  return vscode.window.createTextEditorDecorationType({ light: image('#8250df'), dark: image('#b180d7') });
}

/** A bar beside each agent's line, a wider one for the turn at the cursor, and that turn's prompt after its line. */
export class Marks implements vscode.Disposable {
  private readonly otherTurns = bar(2);
  private readonly thisTurn = bar(5);
  private readonly prompt = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic', margin: '0 0 0 3em' },
  });

  draw(editor: vscode.TextEditor, lines: (NotedOrigin | undefined)[]): void {
    const { range, lineNumber } = editor.document.lineAt(editor.document.validatePosition(editor.selection.active));
    const current = lines[lineNumber];
    const where = (wanted: (origin: NotedOrigin) => boolean) =>
      lines.flatMap((origin, line) => (origin && wanted(origin) ? new vscode.Range(line, 0, line, 0) : []));
    editor.setDecorations(
      this.otherTurns,
      where((origin) => origin !== current),
    );
    editor.setDecorations(
      this.thisTurn,
      where((origin) => origin === current),
    );
    const contentText = current && `${writerOf({ ...current, model: null })}: ${oneLine(requestOf(current), 80)}`;
    const end = new vscode.Range(range.end, range.end);
    editor.setDecorations(this.prompt, current ? [{ range: end, renderOptions: { after: { contentText } } }] : []);
  }

  dispose(): void {
    for (const type of [this.otherTurns, this.thisTurn, this.prompt]) type.dispose();
  }
}
