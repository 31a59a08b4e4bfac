import { plural } from '../../core/platform/text';
import type { AcceptedTurn } from '../../core/workflows/reader/model';
import { Icon, Notice } from '../elements';
import { send } from '../host';
import { ReadingContext, useAnswer, useReading, withHindsight } from './reading';
import { useNear } from './scrolling';
import { Text } from './Text';
import { Thread } from './Thread';

/** A turn that a stash accepts. Its events are its own Point's, and load when they come near the view. */
export function Accepted({ turn: { id, title, agent, files } }: { turn: AcceptedTurn }) {
  const { find } = useReading();
  const { blank, near } = useNear();
  const page = useAnswer(near ? { about: 'page', point: id } : undefined);
  const hindsight = useAnswer(near ? { about: 'hindsight', point: id } : undefined);
  return (
    <section class="accepted" aria-label={`Accepted turn: ${title}`}>
      <h3>
        <Icon name="comment" />
        <button class="link" title="Open this turn" onClick={() => send({ type: 'reader.showEvent', point: id })}>
          <Text text={title} />
        </button>
        {files > 0 && <span class="aside">{plural(files, 'file')} changed</span>}
      </h3>
      {page.failure && <Notice level="warning">{page.failure}</Notice>}
      {hindsight.failure && <Notice level="warning">Notes cannot be shown. {hindsight.failure}</Notice>}
      {!page.answer && !page.failure && <div ref={blank} class="blank-turn" />}
      {page.answer && (
        <ReadingContext.Provider value={withHindsight({ point: id, agent, find }, hindsight.answer)}>
          <Thread first={page.answer} />
        </ReadingContext.Provider>
      )}
    </section>
  );
}
