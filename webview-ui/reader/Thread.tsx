import { useMemo, useRef } from 'preact/hooks';
import { plural } from '../../core/platform/text';
import type { Row, SubagentRow } from '../../core/workflows/reader/model';
import { Icon, Notice } from '../elements';
import { Fold, useEventAttributes } from './Event';
import { Message, Speaker } from './Message';
import type { RenderedPage } from './protocol';
import { useAnswer, useReading } from './reading';
import { useNear } from './scrolling';
import { Tool } from './Tool';

function Subagent({ row: { subagent, task, lines } }: { row: SubagentRow }) {
  const [line = 0, ...others] = lines;
  const notes = useReading().notes.filter((note) => lines.includes(note.line)).length;
  const summary = (
    <>
      <Icon name="hubot" />
      <span class="name">Subagent</span>
      <span class="subject">{task}</span>
      <span class="outcome">{plural(lines.length, 'event')}</span>
      {notes > 0 && <span class="tag">{plural(notes, 'note')}</span>}
    </>
  );
  return (
    <article class="step subagent" aria-label="Subagent" {...useEventAttributes(line)} aria-current={undefined}>
      <Fold lines={[line, ...others]} summary={summary}>
        <Thread subagent={subagent} />
      </Fold>
    </article>
  );
}

function AnyRow({ row, html, nested }: { row: Row; html: RenderedPage['html']; nested: boolean }) {
  const { agent } = useReading();
  if (row.kind === 'event') return <Message row={row} html={html[row.event.line]} nested={nested} />;
  const at = row.kind === 'tool' ? (row.call ?? row.result)?.at : undefined;
  return (
    <>
      {!row.continues && <Speaker icon="sparkle" name={nested ? 'Subagent' : agent} at={at} />}
      {row.kind === 'tool' ? <Tool row={row} /> : <Subagent row={row} />}
    </>
  );
}

/** A page of rows. Until it comes near the view it is an empty block, so the scroll bar spans the whole conversation. */
function Page({ index, subagent, given }: { index: number; subagent?: string; given?: RenderedPage }) {
  const { point } = useReading();
  const kept = useRef(given);
  const { blank, near } = useNear();
  const { answer, failure } = useAnswer(near ? { about: 'page', point, subagent, page: index } : undefined);
  const page = (kept.current ??= given ?? answer);
  if (!page && failure) return <Notice level="warning">{failure}</Notice>;
  if (!page) return <div ref={blank} class="blank-page" />;
  return (
    <>
      {page.rows.map((row) => (
        <AnyRow row={row} html={page.html} nested={subagent !== undefined} />
      ))}
    </>
  );
}

/** The Session's conversation, which comes with a page, or a subagent's. */
export function Thread({ subagent, first }: { subagent?: string; first?: RenderedPage }) {
  const { point, target } = useReading();
  const firstTarget = useMemo(() => target, []);
  const moved = useRef(false);
  moved.current ||= target !== firstTarget;
  const { answer = first, failure } = useAnswer(
    first && !moved.current ? undefined : { about: 'page', point, subagent, event: target },
  );
  return (
    <div class="thread">
      {failure && <Notice level="warning">{failure}</Notice>}
      {Array.from({ length: answer?.count ?? 0 }, (_, index) => (
        <Page key={index} index={index} subagent={subagent} given={index === answer?.index ? answer : undefined} />
      ))}
    </div>
  );
}
