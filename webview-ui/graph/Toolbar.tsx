import { useEffect, useMemo, useRef } from 'preact/hooks';
import { KIND_NAMES } from '../../core/points/graph/model';
import { Icon } from '../elements';
import { agentName } from '../host';
import type { Find } from './find';
import type { Graph } from './state';

interface ButtonProps {
  icon: string;
  label: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

const IconButton = ({ icon, label, pressed, ...rest }: ButtonProps) => (
  <button class="tool" title={label} aria-label={label} aria-pressed={pressed} {...rest}>
    <Icon name={icon} />
  </button>
);

interface ChoiceProps {
  label: string;
  any: string;
  value: string | undefined;
  options: [value: string, name: string][];
  onChange: (value: string | undefined) => void;
}

const Choice = ({ label, any, value, options, onChange }: ChoiceProps) => (
  <span class={value === undefined ? 'choice' : 'choice chosen'}>
    <select
      aria-label={label}
      value={value ?? ''}
      onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}
    >
      <option value="">{any}</option>
      {options.map(([each, name]) => (
        <option value={each}>{name}</option>
      ))}
    </select>
    <Icon name="chevron-down" />
  </span>
);

function tally({ text, found, places, index }: Find): string {
  if (text.trim() === '') return '';
  if (!found) return 'Searching…';
  return places.length === 0
    ? 'No results'
    : `${index < 0 ? '?' : index + 1} of ${places.length}${found.more ? '+' : ''}`;
}

function FindBox({ find, onLeave }: { find: Find; onLeave: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const latest = useRef(find);
  latest.current = find;
  useEffect(() => {
    const onKey = (key: KeyboardEvent) => {
      if (key.key === 'F3') latest.current.step(key.shiftKey ? -1 : 1);
      else if (key.key === 'f' && (key.ctrlKey || key.metaKey) && !key.altKey) {
        input.current?.focus();
        input.current?.select();
      } else return;
      key.preventDefault();
      key.stopPropagation();
    };
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);

  const onKeyDown = ({ key, shiftKey, isComposing }: KeyboardEvent) => {
    if (isComposing) return;
    if (key === 'Enter') find.step(shiftKey ? -1 : 1);
    if (key === 'Escape') find.setText('');
    if (key === 'Escape' || key === 'ArrowDown') onLeave();
  };
  const disabled = find.places.length === 0;
  return (
    <div class="find-box" role="search" data-vscode-context='{"preventDefaultContextMenuItems":false}'>
      <Icon name="search" />
      <input
        ref={input}
        type="text"
        aria-label="Find in conversations"
        placeholder="Find in conversations"
        maxLength={1000}
        spellcheck={false}
        value={find.text}
        onInput={({ currentTarget }) => find.setText(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <span class="tally" role="status">
        {tally(find)}
      </span>
      {find.text !== '' && (
        <>
          <IconButton icon="arrow-up" label="Previous Match" disabled={disabled} onClick={() => find.step(-1)} />
          <IconButton icon="arrow-down" label="Next Match" disabled={disabled} onClick={() => find.step(1)} />
        </>
      )}
    </div>
  );
}

export function Toolbar({ graph, find, onLeave }: { graph: Graph; find: Find; onLeave: () => void }) {
  const { history, filter, setFilter, folding } = graph;
  const agents = useMemo(
    () => [...new Set([...history.points.flatMap(({ agent }) => agent ?? []), filter.agent ?? []].flat())].sort(),
    [history, filter.agent],
  );
  return (
    <div class="graph-toolbar">
      <FindBox find={find} onLeave={onLeave} />
      <div class="filters">
        <Choice
          label="Branch"
          any="All Branches"
          value={history.branches.find(({ name }) => name === filter.branch)?.name}
          options={history.branches.map(({ name }) => [name, name])}
          onChange={(branch) => setFilter({ ...filter, branch })}
        />
        <Choice
          label="Agent"
          any="All Agents"
          value={filter.agent}
          options={agents.map((agent) => [agent, agentName(agent)])}
          onChange={(agent) => setFilter({ ...filter, agent })}
        />
        <Choice
          label="Kind"
          any="All Kinds"
          value={filter.kind}
          options={Object.entries(KIND_NAMES)}
          onChange={(kind) => setFilter({ ...filter, kind })}
        />
        <IconButton
          icon={filter.hideLoose ? 'eye-closed' : 'eye'}
          label="Hide Loose Points"
          pressed={filter.hideLoose === true}
          onClick={() => setFilter({ ...filter, hideLoose: !filter.hideLoose })}
        />
        <IconButton
          icon="unfold"
          label="Show Every Turn"
          pressed={!folding}
          onClick={() => graph.setFolding(!folding)}
        />
      </div>
    </div>
  );
}
