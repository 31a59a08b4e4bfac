import type { ReaderEvent, ToolRow } from '../../core/workflows/reader/model';
import { Icon } from '../elements';
import { Body } from './Body';
import { Address, Fold, Notes, useEventAttributes } from './Event';
import { useReading } from './reading';
import { Path, Text } from './Text';

const ICONS: Record<ToolRow['action'], string> = { run: 'terminal', edit: 'edit', read: 'file', other: 'tools' };

function Side({ label, event, edits }: { label: string; event: ReaderEvent; edits?: boolean }) {
  return (
    <div class="side" {...useEventAttributes(event.line)}>
      <div class="side-label">
        {label}
        <Address line={event.line} />
      </div>
      {event.text === '' ? <p class="aside">Empty</p> : <Body event={event} as={edits ? 'edit' : 'output'} />}
    </div>
  );
}

/** A tool call on one line, with how it came out. */
export function Tool({ row: { name, action, subject, outcome, exitCode, failed, call, result } }: { row: ToolRow }) {
  const line = call?.line ?? result?.line ?? 0;
  const lines: [number, number] = [line, result?.line ?? line];
  const passed = exitCode === 0 && !failed;
  const summary = (
    <>
      <Icon name={ICONS[action]} />
      <span class="name">{name}</span>
      {action === 'edit' || action === 'read' ? (
        <span class="subject code path" title={subject} aria-label={subject}>
          <Path path={subject} />
        </span>
      ) : (
        <span class={action === 'run' ? 'subject code' : 'subject'}>
          <Text text={subject} />
        </span>
      )}
      <span class="outcome">
        <Text text={outcome} />
      </span>
      {(failed || exitCode !== undefined) && (
        <span class={passed ? 'exit passed' : 'exit failed'}>
          <Icon name={passed ? 'check' : 'close'} />
          {failed && !exitCode ? 'failed' : `exit ${exitCode}`}
        </span>
      )}
    </>
  );
  return (
    <article
      class={useReading().rewound.has(line) ? 'step rewound' : 'step'}
      aria-label={`${name}, event ${line}`}
      {...useEventAttributes(line)}
      aria-current={undefined}
    >
      <Fold lines={lines} summary={summary}>
        {call && <Side label={action === 'run' ? 'Command' : 'Call'} event={call} edits={action === 'edit'} />}
        {result ? <Side label="Result" event={result} /> : <p class="aside">This Point has no result for it.</p>}
      </Fold>
      <Notes lines={lines} />
    </article>
  );
}
