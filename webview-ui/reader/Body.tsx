import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../core/platform/text';
import type { ReaderEvent } from '../../core/workflows/reader/model';
import { Notice } from '../elements';
import { Markdown } from './Markdown';
import { useAnswer, useReading } from './reading';
import { Text } from './Text';

/** Long text is laid out a piece at a time, as it comes into view. A piece ends with a line where it can. */
const PIECE = /[^]{1,4000}(?:\n|$)|[^]{1,4000}/gu;

/** The runs of an edit that it removes and adds: a patch's lines, or an old and a new string. */
const EDIT =
  /^old_string: [^]*?\n(?=new_string: )|^new_string: [^]*?(?=^replace_all: |(?![^]))|(?:^-.*\n?)+|(?:^\+.*\n?)+/gm;

function Edit({ text }: { text: string }) {
  const isPatch = /^(?:@@|\*\*\* Begin Patch)/m.test(text);
  const runs = [...text.matchAll(EDIT)].filter(([run]) => isPatch || /^\w/.test(run));
  const endOf = (run?: RegExpExecArray) => (run ? run.index + run[0].length : 0);
  return (
    <>
      {runs.map((run, at) => (
        <>
          <Text text={text.slice(endOf(runs[at - 1]), run.index)} />
          <span class={/^[-o]/.test(run[0]) ? 'removed' : 'added'}>
            <Text text={run[0]} />
          </span>
        </>
      ))}
      <Text text={text.slice(endOf(runs.at(-1)))} />
    </>
  );
}

interface BodyProps {
  event: ReaderEvent;
  html?: string;
  as: 'prose' | 'output' | 'edit';
}

/** An event's text. The rest of a long one is fetched on request, or when find's match is in it. */
export function Body({ event: { line, text, rest }, html, as }: BodyProps) {
  const { point, target, find } = useReading();
  const [asked, setAsked] = useState(false);
  const wanted = rest > 0 && (asked || (line === target && !!find && text.search(find) < 0));
  const { answer: whole, failure } = useAnswer(wanted ? { about: 'text', point, event: line } : undefined);
  const pieces = useMemo(() => whole?.match(PIECE), [whole]);
  if (pieces) {
    return (
      <pre class="output" tabIndex={0}>
        {pieces.map((piece) => (
          <span class="piece">
            <Text text={piece} />
          </span>
        ))}
      </pre>
    );
  }
  return (
    <>
      {html === undefined ? (
        <pre class="output">{as === 'edit' ? <Edit text={text} /> : <Text text={text} />}</pre>
      ) : (
        <Markdown html={html} />
      )}
      {html === undefined && as === 'prose' && <p class="aside">Shown as plain text: too intricate to format.</p>}
      {rest > 0 && (
        <button class="link more" aria-busy={wanted && !failure} onClick={() => setAsked(true)}>
          Show {plural(rest, 'more character')}
        </button>
      )}
      {failure && <Notice level="warning">{failure}</Notice>}
    </>
  );
}
