import purify from 'dompurify';
import { h, type ComponentChild, type ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { Icon } from '../elements';
import { send } from '../host';
import { useReading } from './reading';
import { hasRedaction, spansOf, Text, within, type Span } from './Text';

const ALLOWED = {
  ALLOWED_TAGS:
    'p br hr em strong del code pre blockquote ul ol li table thead tbody tr th td h1 h2 h3 h4 h5 h6 a img span'.split(
      ' ',
    ),
  ALLOWED_ATTR: ['href', 'src', 'alt', 'start', 'align', 'class'],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};

/** Deeper than anyone writes, and far from the end of the stack. */
const MAX_DEPTH = 24;

/** It has no `href`, so neither the browser nor the editor can follow it: only the host opens it, after its own check. */
function Link({ url, children }: { url: string | null; children: ComponentChildren }) {
  if (url === null || !/^https?:\/\/\S+$/i.test(url)) return <span title={url ?? undefined}>{children}</span>;
  const open = (event: Event) => {
    event.stopPropagation();
    send({ type: 'reader.openLink', url });
  };
  return (
    <span
      class="link"
      role="link"
      tabIndex={0}
      title={url}
      onClick={open}
      onKeyDown={(e) => e.key === 'Enter' && open(e)}
    >
      {children}
    </span>
  );
}

/** Each text node's share of the matches in the whole text, since a match can run through several elements. */
function matchesByNode(root: Node, find: RegExp): Map<Node, Span[]> {
  const starts = new Map<Node, number>();
  let text = '';
  const walker = document.createTreeWalker(root);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.nodeType === Node.TEXT_NODE) starts.set(node, text.length);
    text += node.nodeName === 'BR' ? '\n' : (node.nodeValue ?? '');
  }
  const spans = spansOf(text, find);
  return new Map([...starts].map(([node, at]) => [node, within(spans, at, at + (node.nodeValue ?? '').length)]));
}

/** The sanitised nodes never enter the page. Each is built again, with only the attributes that are named here. */
function rebuild(node: Node, found: Map<Node, Span[]>, depth: number): ComponentChild {
  if (!(node instanceof Element) || depth > MAX_DEPTH) {
    const text = node.textContent ?? '';
    return text.trim() === '' ? text : <Text text={text} found={found.get(node)} />;
  }
  const children = [...node.childNodes].map((child) => rebuild(child, found, depth + 1));
  const tag = node.localName;
  if (tag === 'a') return <Link url={node.getAttribute('href')}>{children}</Link>;
  // Colouring would split a redaction into tokens.
  if (tag === 'pre' && hasRedaction(node.textContent))
    return <pre>{h('code', {}, <Text text={node.textContent} />)}</pre>;
  if (tag === 'span') return <span class={/^hljs-\w+/.exec(node.className)?.[0]}>{children}</span>;
  if (tag === 'img') {
    return (
      <Link url={node.getAttribute('src')}>
        <Icon name="file-media" /> {node.getAttribute('alt') || 'Image'}
      </Link>
    );
  }
  // The Point's title and its sections are the levels above.
  if (/^h\d$/.test(tag)) return h('h4', { class: tag }, children);
  if (tag === 'ol') return <ol start={Number(node.getAttribute('start') ?? 1)}>{children}</ol>;
  return h(tag, { class: node.getAttribute('align') === 'right' ? 'right' : undefined }, children);
}

export function Markdown({ html }: { html: string }) {
  const { find } = useReading();
  const root = useMemo(() => purify.sanitize(html, ALLOWED) ?? new DocumentFragment(), [html]);
  const content = useMemo(() => {
    const found = find ? matchesByNode(root, find) : new Map<Node, Span[]>();
    return [...root.childNodes].map((node) => rebuild(node, found, 0));
  }, [root, find]);
  return <div class="markdown">{content}</div>;
}
