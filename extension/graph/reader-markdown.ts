import highlight from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { Marked } from 'marked';
import { createContext, Script } from 'node:vm';
import { readObjects } from '../../core/git/objects';
import { formatBytes, MB } from '../../core/platform/text';
import { changedBlobs, commitChanges } from '../../core/workflows/reader/files';
import type { PageQuery, ReaderEvent, ReaderPage } from '../../core/workflows/reader/model';
import { openReader, readEventText, readHindsight, readPage } from '../../core/workflows/reader/read';
import type { RenderedPage } from '../../webview-ui/reader/protocol';
import type { OperationTable } from '../worker/protocol';

export const readerOperations = {
  readEventText,
  readHindsight,
  changedBlobs,
  commitChanges,
  async openReader(repo, id: string, event?: number) {
    const point = await openReader(repo, id, event);
    return { ...point, page: renderPage(point.page) };
  },
  readPage: async (repo, id: string, query: PageQuery) => renderPage(await readPage(repo, id, query)),
  async readBlobText(repo, id: string) {
    const [blob] = await readObjects(repo, [id], 50 * MB);
    if (blob?.type !== 'blob') return undefined;
    const { content, size } = blob;
    return content && !content.includes(0)
      ? new TextDecoder().decode(content)
      : `A binary or very large file of ${formatBytes(size)}, stored as ${id}.`;
  },
} satisfies OperationTable;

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

const FENCED = /^ {0,3}(`{3,}|~{3,})(?![`~])[^`\n]*\n[^]*?^ {0,3}\1[`~]*[ \t]*$/gm;

/** Text as it was typed, with only its fenced code set apart. */
function renderTyped(parser: Marked, text: string): string {
  const paragraph = (part: string) => {
    const lines = part.replace(/^\n+/, '').trimEnd();
    return lines && `<p>${lines.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</p>\n`;
  };
  let [html, done] = ['', 0];
  for (const { 0: block, index } of text.matchAll(FENCED)) {
    html += paragraph(text.slice(done, index)) + parser.parse(block, { async: false });
    done = index + block.length;
  }
  return html + paragraph(text.slice(done));
}

const call = new Script('parse()');
const context = createContext();

/** Some Markdown takes minutes to parse, and only a script's timeout can stop a regular expression. */
function parseWithin(parser: Marked, { text, markdown }: ReaderEvent, milliseconds: number): string | undefined {
  context.parse = () => (markdown ? parser.parse(text, { async: false }) : renderTyped(parser, text));
  try {
    return call.runInContext(context, { timeout: Math.ceil(milliseconds) }) as string;
  } catch {
    // It ran out of time, or of stack. The reader says that it shows plain text.
    return undefined;
  }
}

const warmed = new Set<unknown>();

/** A grammar's first use compiles it. On a busy machine, that alone would use up the time of a simple message. */
function warmUp({ rows }: ReaderPage): void {
  const texts = rows.map((row) => (row.kind === 'event' ? row.event.text : ''));
  for (const [, label = ''] of texts.join('\n').matchAll(/(?:```|~~~) ?([\w+#]+)/g)) {
    const grammar = highlight.getLanguage(label);
    if (!grammar || warmed.has(grammar)) continue;
    warmed.add(grammar);
    pageParser().parse(`A **b**\n\n~~~${label}\nconst a = b("c", [1]);\n~~~`, { async: false });
  }
}

/** Adds HTML for the page's messages. It is not sanitised: the webview does that. */
export function renderPage(page: ReaderPage): RenderedPage {
  const html: RenderedPage['html'] = {};
  const parser = pageParser();
  warmUp(page);
  const deadline = performance.now() + PAGE.milliseconds;
  let { characters, tags } = PAGE;
  for (const row of page.rows) {
    if (row.kind !== 'event' || row.event.type === 'other') continue;
    const time = Math.min(MESSAGE.milliseconds, deadline - performance.now());
    const parsed = time > 0 ? parseWithin(parser, row.event, time) : undefined;
    if (parsed === undefined || parsed.length > Math.min(MESSAGE.characters, characters)) continue;
    // Coloured tokens have their own limit, and must not cost a message its formatting.
    const count = parsed.split(/<(?!\/?span)/).length;
    if (count > Math.min(MESSAGE.tags, tags)) continue;
    [characters, tags] = [characters - parsed.length, tags - count];
    html[row.event.line] = parsed;
  }
  return { ...page, html };
}

const GRAMMARS = { bash, cpp, csharp, diff, go, ini, java, json, python, ruby, rust, sql, typescript, xml, yaml };
for (const [name, grammar] of Object.entries(GRAMMARS)) highlight.registerLanguage(name, grammar);
highlight.registerAliases(['js', 'jsx', 'mjs', 'cjs', 'javascript'], { languageName: 'typescript' });
highlight.registerAliases('c', { languageName: 'cpp' });
highlight.registerAliases('shell', { languageName: 'bash' });

/** Code as HTML with a span around each token. Undefined when the fence's label names no language known here. */
function colourCode(code: string, label = ''): string | undefined {
  const language = /^[\w+#]+/.exec(label)?.[0] ?? '';
  return highlight.getLanguage(language) && highlight.highlight(code, { language }).value;
}
