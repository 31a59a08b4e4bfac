import { oneLine, shortId } from '../../core/platform/text';
import { NOTE_ICONS, NOTE_NAMES } from '../../core/points/graph/model';
import type { EventRow, ReaderEvent } from '../../core/workflows/reader/model';
import { Icon } from '../elements';
import { send } from '../host';
import { Body } from './Body';
import { Address, Fold, Notes, Rewound, useEventAttributes } from './Event';
import { useReading } from './reading';

const LABELS: Partial<Record<ReaderEvent['type'], { icon: string; name: string }>> = {
  summary: { icon: 'fold', name: 'Summary by the agent' },
  rewind: { icon: 'discard', name: 'Rewind' },
  handoff: { icon: 'bookmark', name: 'Handoff' },
  other: { icon: 'info', name: 'Other' },
};

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** Who speaks from here on. */
export function Speaker({ icon, name, at }: { icon: string; name: string; at?: string }) {
  const time = new Date(at ?? '');
  return (
    <div class="speaker">
      <span class="avatar">
        <Icon name={icon} />
      </span>
      <strong>{name}</strong>
      {!Number.isNaN(time.getTime()) && (
        <time dateTime={at} title={time.toLocaleString()}>
          {(time.toDateString() === new Date().toDateString() ? CLOCK : DATE).format(time)}
        </time>
      )}
    </div>
  );
}

function Target({ event: { target = '', noteKind = 'correction' } }: { event: ReaderEvent }) {
  const [, point, line] = /^([0-9a-f]{40,64}):(\d+)$/.exec(target) ?? [];
  if (!point) return null;
  return (
    <button class="link more" onClick={() => send({ type: 'reader.showEvent', point, event: Number(line) })}>
      {noteKind === 'correction' ? 'Corrects' : 'About'} {shortId(point)}:{line}
    </button>
  );
}

/** Any event but a tool's. What no participant said, and a summary, start folded. */
export function Message({
  row: { event, continues },
  html,
  nested,
}: {
  row: EventRow;
  html?: string;
  nested: boolean;
}) {
  const { agent, rewound } = useReading();
  const { line, role, type, at, noteKind } = event;
  const speakers = {
    user: { icon: 'account', name: 'User' },
    assistant: { icon: 'sparkle', name: nested ? 'Subagent' : agent },
    tool: { icon: 'tools', name: 'Tool' },
    system: nested ? { icon: 'arrow-right', name: 'Task' } : { icon: 'info', name: 'System' },
  };
  const { icon, name } = noteKind
    ? { icon: NOTE_ICONS[noteKind], name: NOTE_NAMES[noteKind] }
    : (LABELS[type] ?? speakers[role]);
  const folded = type === 'summary' || type === 'other' || (type === 'message' && role === 'system');
  const body = <Body event={event} html={html} as={type === 'other' ? 'output' : 'prose'} />;
  const attributes = { ...useEventAttributes(line), 'aria-label': `${name}, event ${line}` };
  const faded = rewound.has(line) ? ' rewound' : '';
  if (folded) {
    const summary = (
      <>
        <Icon name={icon} />
        <span class="name">{name}</span>
        <span class="subject">{oneLine(event.text.slice(0, 400), 200)}</span>
      </>
    );
    return (
      <article class={`step${faded}`} {...attributes}>
        <Fold lines={[line]} summary={summary}>
          {body}
        </Fold>
        <Notes lines={[line]} />
      </article>
    );
  }
  return (
    <article class={`message from-${type === 'message' ? role : type}${faded}`} tabIndex={-1} data-stop {...attributes}>
      {!continues && <Speaker icon={icon} name={name} at={at} />}
      <div class={event.markdown ? 'said' : 'said typed'}>
        <div class="margin">
          <Rewound line={line} />
          <Address line={line} />
        </div>
        {body}
        <Target event={event} />
      </div>
      <Notes lines={[line]} />
    </article>
  );
}
