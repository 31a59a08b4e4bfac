import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { arrange, type GraphFilter, type GraphView, type Run } from '../../core/points/graph/view';
import { send, useKept, useMessage } from '../host';
import { type LoadedHistory, useHistory } from './history';

/** A Point, and where to open it. */
export interface ReaderTarget {
  id: string;
  event?: number;
  find?: string;
}

export interface Selection {
  /** In the order chosen. */
  ids: string[];
  /** Where the keyboard is, and what the reader shows. */
  current?: ReaderTarget;
}

interface Target {
  id: string;
  fromView?: boolean;
}

export interface Graph extends LoadedHistory, GraphView {
  filter: GraphFilter;
  setFilter: (filter: GraphFilter) => void;
  folding: boolean;
  setFolding: (folding: boolean) => void;
  toggleRun: (run: Run) => void;
  selection: Selection;
  /** Selects a Point, alone unless `ids` is given, and brings it into view whatever hides it. */
  select: (place: ReaderTarget, ids?: string[]) => void;
  deselect: () => void;
  /** Changes each time that a row should be scrolled to. */
  target: Target | undefined;
}

/** Release 0.1.0 kept `hideLoose` under another name. */
type KeptFilter = GraphFilter & { hideUnaccepted?: boolean };

const currentFilter = ({ hideUnaccepted, ...filter }: KeptFilter): GraphFilter => ({
  hideLoose: hideUnaccepted,
  ...filter,
});

/** Holding an arrow key down must not make the Points view follow every row. */
const SETTLE_MS = 200;

export function useGraph(): Graph {
  const loaded = useHistory();
  const { history, arrived, status } = loaded;
  const [kept, setFilter] = useKept<KeptFilter>('filter', {});
  const filter = useMemo(() => currentFilter(kept), [kept]);
  const [folding, setFolding] = useKept('folding', true);
  const [open, setOpen] = useKept<string[]>('open', []);
  const [selection, setSelection] = useKept<Selection>('selection', { ids: [] });
  const [wanted, setWanted] = useState<Target>();
  const [target, setTarget] = useState<Target>();

  const view = useMemo(
    () => arrange(history, filter, folding ? { open: new Set(open), apart: arrived } : undefined),
    [history, arrived, filter, folding, open],
  );
  const rowOf = (id: string) => view.rows[view.positions.get(id) ?? -1];
  const exists = (id: string) => history.points.some((point) => point.id === id);

  const select = (place: ReaderTarget, ids = [place.id], fromView = false) => {
    setSelection({ ids, current: place });
    setWanted({ id: place.id, fromView });
  };
  const deselect = () => setSelection({ ids: [] });
  const toggleRun = ({ key, ids: [newest = '', ...older], folded }: Run) => {
    setOpen(folded ? [...open, key] : open.filter((each) => each !== key));
    if (!folded && selection.ids.some((id) => older.includes(id))) select({ id: newest });
  };
  useMessage('select', ({ id, event, find, fromView }) => {
    select({ id, event, find }, [id], fromView);
    send({ type: 'received', id });
  });

  // Each pass removes one thing that hides the wanted Point, which may also be in a part that is still to come.
  useLayoutEffect(() => {
    if (!wanted) return;
    const row = rowOf(wanted.id);
    if (row?.point.id === wanted.id) {
      setTarget(wanted);
      setWanted(undefined);
    } else if (row?.run) toggleRun(row.run);
    else if (exists(wanted.id)) setFilter({});
  }, [wanted, view]);

  useLayoutEffect(() => {
    const id = selection.current?.id;
    if (id === undefined || status !== 'complete' || wanted) return;
    const row = rowOf(id);
    // Turns that came while the page was hidden can have folded over the selected one.
    if (row?.run && row.point.id !== id) toggleRun(row.run);
    // A Point that was forgotten must leave the reader too.
    else if (!selection.ids.concat(id).every(exists)) deselect();
  }, [history]);

  useLayoutEffect(() => {
    if (!target || target.fromView) return;
    const timer = setTimeout(() => send({ type: 'selected', id: target.id }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [target]);

  return { ...loaded, ...view, filter, setFilter, folding, setFolding, toggleRun, selection, select, deselect, target };
}
