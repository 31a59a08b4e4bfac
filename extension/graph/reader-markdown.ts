import { createContext, Script } from 'node:vm';
import { Marked } from 'marked';
import type { ReaderPage } from '../../core/workflows/reader/model';
import type { RenderedPage } from '../../webview-ui/reader/protocol';
import { colourCode } from './reader-colours';

/** What one message and one page may cost. Past either, a message is shown as it was written. */
const MESSAGE = { milliseconds: 500, characters: 400_000, tags: 4_000 };
const PAGE = { milliseconds: 1_500, characters: 800_000, tags: 12_000 };

/** Past this much code on one page, blocks keep one colour: each token is an element. */
const COLOURED_CHARACTERS = 12_000;

function pageParser(): Marked {
  let room = COLOURED_CHARACTERS;
  return new Marked({
    breaks: true,
    // With no tokens for it, raw HTML is ordinary text.
    tokenizer: { html: () => undefined, tag: () => undefined },
    renderer: {
      checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
      code({ text, lang }) {
        const coloured = text.length <= room ? colourCode(text, lang) : undefined;
        if (coloured === undefined) return false;
        room -= text.length;
        return `<pre><code>${coloured}\n</code></pre>\n`;
      },
    },
  });
}

const call = new Script('parse()');
const context = createContext();

/** Some Markdown takes minutes to parse, and only a script's timeout can stop a regular expression. */
function parseWithin(markdown: Marked, text: string, milliseconds: number): string | undefined {
  context.parse = () => markdown.parse(text, { async: false });
  try {
    return call.runInContext(context, { timeout: Math.ceil(milliseconds) }) as string;
  } catch {
    // It ran out of time, or of stack. The reader says that it shows plain text.
    return undefined;
  }
}

/** Adds HTML for the page's messages. It is not sanitised: the webview does that. */
export function renderPage(page: ReaderPage): RenderedPage {
  const html: RenderedPage['html'] = {};
  const markdown = pageParser();
  const deadline = performance.now() + PAGE.milliseconds;
  let { characters, tags } = PAGE;
  for (const row of page.rows) {
    if (row.kind !== 'event' || row.event.type === 'other') continue;
    const time = Math.min(MESSAGE.milliseconds, deadline - performance.now());
    const parsed = time > 0 ? parseWithin(markdown, row.event.text, time) : undefined;
    if (parsed === undefined || parsed.length > Math.min(MESSAGE.characters, characters)) continue;
    // Coloured tokens have their own limit, and must not cost a message its formatting.
    const count = parsed.split(/<(?!\/?span)/).length;
    if (count > Math.min(MESSAGE.tags, tags)) continue;
    [characters, tags] = [characters - parsed.length, tags - count];
    html[row.event.line] = parsed;
  }
  return { ...page, html };
}
