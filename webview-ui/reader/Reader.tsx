import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { phrasePattern } from '../../core/points/phrase';
import { Notice } from '../elements';
import { useMessage } from '../host';
import { Accepted } from './Accepted';
import './conversation.css';
import { Files } from './Files';
import { Commit, Handoff, Heading } from './Heading';
import './markdown.css';
import './reader.css';
import { ReadingContext, useAnswer, withHindsight } from './reading';
import { keepAnchor, keptAnchor, returnTo, stepThrough, useJump } from './scrolling';
import { Thread } from './Thread';
import { Written } from './Written';

export interface ReaderProps {
  point: string;
  /** The line of the event to scroll to. */
  event?: number;
  /** Text to highlight. */
  find?: string;
}

/** One Point: what it is, what it changed, and its conversation. */
export const Reader = (props: ReaderProps) => <PointReader key={props.point} {...props} />;

function PointReader({ point: id, event, find }: ReaderProps) {
  const element = useRef<HTMLDivElement>(null);
  const view = `${id}:${event ?? ''}`;
  const start = useMemo(() => ({ view, event, place: keptAnchor(view) }), []);
  const { answer: point, failure } = useAnswer({ about: 'point', point: id, event: start.place?.line ?? start.event });

  // A new Point may be a note on this one.
  const [version, setVersion] = useState(0);
  useMessage('history', ({ more }) => more || setVersion(version + 1));
  const hindsight = useAnswer(point && !point.damage ? { about: 'hindsight', point: id } : undefined, version);

  useLayoutEffect(() => {
    if (point && element.current && start.place) returnTo(element.current, start.place);
  }, [point]);
  useJump(element, start.place && start.view === view ? undefined : event, find);

  const reading = useMemo(() => {
    const pattern = find?.trim() ? phrasePattern(find) : undefined;
    return withHindsight({ point: id, agent: point?.agent, target: event, find: pattern }, hindsight.answer);
  }, [point, event, find, hindsight.answer]);

  // The graph renders as it scrolls, and none of that concerns the conversation.
  const content = useMemo(
    () =>
      point && (
        <div class="sheet">
          <Heading point={point} sessionUsage={hindsight.answer?.sessionUsage} />
          {point.damage && <Notice level="warning">{point.damage}</Notice>}
          {hindsight.failure && <Notice level="warning">Notes cannot be shown. {hindsight.failure}</Notice>}
          {hindsight.answer?.undone && <Notice level="warning">{hindsight.answer.undone}</Notice>}
          {point.handoff && <Handoff handoff={point.handoff} />}
          {point.commit && <Commit commit={point.commit} link={hindsight.answer?.link} />}
          {point.files.length > 0 && <Files point={point} />}
          {point.written.length > 0 && <Written paths={point.written} />}
          {point.files.length + point.written.length === 0 && point.filesMissing && (
            <Notice>The files of this Point were pruned or never fetched.</Notice>
          )}
          {point.events + point.accepts.length === 0 && !point.damage && (
            <p class="aside">
              {point.forgotten ? 'This Point was forgotten.' : 'This Point has no conversation of its own.'}
            </p>
          )}
          {point.accepts.map((turn) => (
            <Accepted key={turn.id} turn={turn} />
          ))}
          <Thread first={point.page} />
        </div>
      ),
    [point, hindsight],
  );

  return (
    <div
      ref={element}
      class="reader"
      role="document"
      tabIndex={0}
      aria-label={point?.title ?? 'Point'}
      aria-busy={!point && !failure}
      data-point={point?.id}
      onKeyDown={stepThrough}
      onScrollEnd={({ target, currentTarget }) => target === currentTarget && keepAnchor(view, currentTarget)}
    >
      {failure && <Notice level="warning">{failure}</Notice>}
      <ReadingContext.Provider value={reading}>{content}</ReadingContext.Provider>
    </div>
  );
}
