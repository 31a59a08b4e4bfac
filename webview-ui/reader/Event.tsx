import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { shortId } from '../../core/platform/text';
import { NOTE_ICONS, NOTE_NAMES } from '../../core/points/graph/model';
import { Icon } from '../elements';
import { send } from '../host';
import { useReading } from './reading';
import { Text } from './Text';

const root = decodeURIComponent(document.body.dataset.root ?? '');

/** The attributes of an element that stands for an event: its place, and the editor's own context menu. */
export function useEventAttributes(line: number) {
  const { point, target } = useReading();
  return {
    'data-line': line,
    'aria-current': line === target || undefined,
    'data-vscode-context': JSON.stringify({ webviewSection: 'event', root, address: `${point}:${line}` }),
  };
}

export function Address({ line }: { line: number }) {
  const { point } = useReading();
  return (
    <button
      class="address"
      title={`Copy Address (${shortId(point)}:${line})`}
      aria-label={`Copy the address of event ${line}`}
      onClick={() => send({ type: 'reader.copyAddress', point, event: line })}
    >
      <Icon name="copy" />:{line}
    </button>
  );
}

export function Rewound({ line }: { line: number }) {
  if (!useReading().rewound.has(line)) return null;
  return (
    <span class="tag" title="The conversation was later rewound to before this">
      Rewound
    </span>
  );
}

/** The notes on these events. */
export function Notes({ lines }: { lines: number[] }) {
  const notes = useReading().notes.filter(({ line }) => lines.includes(line));
  return (
    <>
      {notes.map(({ address, kind, author, text }) => (
        <div
          key={address}
          class="correction"
          role="note"
          data-vscode-context={JSON.stringify({ webviewSection: 'event', root, address })}
        >
          <strong>
            <Icon name={NOTE_ICONS[kind]} /> {NOTE_NAMES[kind]} by {author}
          </strong>
          <Text text={text} />
        </div>
      ))}
    </>
  );
}

interface FoldProps {
  /** The events inside. Going to one of them unfolds it. */
  lines: [number, ...number[]];
  summary: ComponentChildren;
  children: ComponentChildren;
}

/** One line that unfolds. What is folded is not in the page. */
export function Fold({ lines, summary, children }: FoldProps) {
  const { target } = useReading();
  const holdsTarget = target !== undefined && lines.includes(target);
  const [open, setOpen] = useState(holdsTarget);
  useEffect(() => {
    if (holdsTarget) setOpen(true);
  }, [holdsTarget, target]);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === 'ArrowRight' || key === 'ArrowLeft') setOpen(key === 'ArrowRight');
  };
  return (
    <>
      <div class="fold">
        <button data-stop aria-expanded={open} onClick={() => setOpen(!open)} onKeyDown={onKeyDown}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          {summary}
          <Rewound line={lines[0]} />
        </button>
        <Address line={lines[0]} />
      </div>
      {open && <div class="unfolded">{children}</div>}
    </>
  );
}
