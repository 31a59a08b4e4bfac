import purify from 'dompurify';
import { h, type ComponentChild, type ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { Icon } from '../elements';
import { send } from '../host';
import { Text, useMarked } from './Text';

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

/** A mark cannot cross tokens, so a block that has one gives up its colours. */
function CodeBlock({ text, children }: { text: string; children: ComponentChildren }) {
  return <pre>{useMarked().test(text) ? h('code', {}, <Text text={text} />) : children}</pre>;
}

/** The sanitised nodes never enter the page. Each is built again, with only the attributes that are named here. */
function rebuild(node: Node, depth: number): ComponentChild {
  if (!(node instanceof Element) || depth > MAX_DEPTH) {
    const text = node.textContent ?? '';
    return text.trim() === '' ? text : <Text text={text} />;
  }
  const children = [...node.childNodes].map((child) => rebuild(child, depth + 1));
  const tag = node.localName;
  if (tag === 'a') return <Link url={node.getAttribute('href')}>{children}</Link>;
  if (tag === 'pre') return <CodeBlock text={node.textContent}>{children}</CodeBlock>;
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
  const content = useMemo(
    () => [...(purify.sanitize(html, ALLOWED)?.childNodes ?? [])].map((node) => rebuild(node, 0)),
    [html],
  );
  return <div class="markdown">{content}</div>;
}
