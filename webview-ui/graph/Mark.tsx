import type { JSX } from 'preact';
import type { GraphPoint } from '../../core/points/graph/model';

/** Each kind has a shape of its own, so that none depends on colour. Drawn around the origin. */
const MARKS: Record<GraphPoint['kind'], () => JSX.Element> = {
  turn: () => <circle class="solid" r="4" />,
  stash: () => <circle class="ring" r="5" />,
  savepoint: () => (
    <>
      <circle class="solid" r="8.5" />
      <path class="cut" d="M-3.2-4.3h6.4v9L0 2l-3.2 2.7z" />
    </>
  ),
  commit: () => (
    <>
      <rect class="solid" x="-7.5" y="-7.5" width="15" height="15" rx="4" />
      <path class="engraved" d="M-3.5.2l2.5 2.6 4.5-5.4" />
    </>
  ),
  join: () => (
    <>
      <circle class="ring" r="6" />
      <circle class="solid" r="2.5" />
    </>
  ),
  link: () => <rect class="ring" x="-4" y="-4" width="8" height="8" rx="2" />,
  note: () => <path class="ring" d="M0-5.5 5.5 0 0 5.5-5.5 0z" />,
  damaged: () => <path class="ring" d="M0-6 6 5H-6z" />,
};

export const Mark = ({ kind }: { kind: GraphPoint['kind'] }) => MARKS[kind]();

/** A folded run: the stones of a cairn. */
export const RunMark = () => (
  <>
    <rect class="cut" x="-4" y="-7" width="8" height="14" />
    <rect class="solid" x="-3" y="-7" width="6" height="4" rx="2" />
    <rect class="solid" x="-5" y="-2" width="10" height="4" rx="2" />
    <rect class="solid" x="-7" y="3" width="14" height="4" rx="2" />
  </>
);
