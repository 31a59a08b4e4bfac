import { plural, shortId } from '../../core/platform/text';
import { KIND_NAMES } from '../../core/points/graph/model';
import type { CommitLink } from '../../core/points/links';
import type { ReaderCommit, ReaderHandoff, ReaderPoint } from '../../core/workflows/reader/model';
import { Icon } from '../elements';
import { agentName, send } from '../host';
import { Address, Notes, useEventAttributes } from './Event';
import { useReading } from './reading';
import { Text } from './Text';

const ICONS: Record<ReaderPoint['kind'], string> = {
  savepoint: 'bookmark',
  turn: 'comment',
  stash: 'comment-discussion',
  commit: 'git-commit',
  link: 'link',
  join: 'git-merge',
  note: 'note',
  damaged: 'warning',
};

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Heading({
  point: { id, kind, title, agent, author, branch, createdAt, events, accepts, usage },
  sessionUsage,
}: {
  point: ReaderPoint;
  sessionUsage?: string | undefined;
}) {
  const spending = [usage, sessionUsage].filter(Boolean).join(' · ');
  const facts = [
    agent && agentName(agent),
    author,
    DATE.format(new Date(createdAt)),
    accepts.length > 0 && `accepts ${plural(accepts.length, 'turn')}`.replaceAll(' ', '\u00a0'),
    events > 0 && plural(events, 'event').replace(' ', '\u00a0'),
  ];
  return (
    <header class="heading">
      <div class="eyebrow">
        <span class="kind">
          <Icon name={ICONS[kind]} /> {KIND_NAMES[kind]}
        </span>
        {branch && (
          <span class="on-branch">
            <Icon name="git-branch" /> {branch}
          </span>
        )}
        <span class="code point-id">{shortId(id)}</span>
      </div>
      <h2>
        <Text text={kind === 'damaged' ? `Point ${shortId(id)}` : title || 'Untitled'} />
      </h2>
      <p class="facts">{facts.filter(Boolean).join(' · ')}</p>
      {spending && <p class="facts">{spending}</p>}
    </header>
  );
}

/** `link` says what amends and rebases have made of the commit since. */
export function Commit({ commit: { id, details }, link }: { commit: ReaderCommit; link?: CommitLink }) {
  const now = link?.commit ?? id;
  const remarks = [
    now !== id && `Amended or rebased from ${shortId(id)}.`,
    !details && now === id
      ? 'This commit was pruned or never fetched.'
      : link?.linked === false && 'No branch has this commit.',
  ].filter(Boolean);
  return (
    <section class="card" aria-label="Commit">
      <div class="card-title">
        <h3>
          <Icon name="git-commit" /> Commit <span class="code">{shortId(now)}</span>
        </h3>
        {(details ?? link?.linked) && (
          <button class="link" onClick={() => send({ type: 'reader.openCommit', commit: now })}>
            Open Commit
          </button>
        )}
      </div>
      <div class="card-body">
        {details && (
          <p>
            {details.subject} <span class="aside">· {details.author}</span>
          </p>
        )}
        {remarks.length > 0 && <p class="aside">{remarks.join(' ')}</p>}
      </div>
    </section>
  );
}

export function Handoff({ handoff: { line, parts } }: { handoff: ReaderHandoff }) {
  const { point } = useReading();
  return (
    <section class="card handoff" aria-label="Handoff" tabIndex={-1} data-stop {...useEventAttributes(line)}>
      <div class="card-title">
        <h3>
          <Icon name="bookmark" /> Handoff
        </h3>
        <Address line={line} />
        <button class="link" onClick={() => send({ type: 'reader.openSavepoint', point })}>
          Open SAVEPOINT.md
        </button>
      </div>
      <dl class="card-body">
        {parts.map(({ label, text }) => (
          <>
            <dt>{label}</dt>
            <dd>
              <Text text={text} />
            </dd>
          </>
        ))}
      </dl>
      <Notes lines={[line]} />
    </section>
  );
}
