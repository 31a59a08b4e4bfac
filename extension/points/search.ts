import * as vscode from 'vscode';
import { shortAddress } from '../../core/briefing/markdown';
import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { Point } from '../../core/points/log';
import { phrasePattern } from '../../core/points/phrase';
import type { SearchMatch, SearchResult } from '../../core/points/search';
import type { Cairn } from '../cairn';
import { showGraph } from '../graph/panels';
import { chooseRepository, type Target } from '../repositories/choose';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import { entry, type Entry } from '../ui/questions';
import { shortTime } from '../ui/text';
import { KINDS, summarize } from './appearance';

const TYPING_MS = 200;
const SPEAKERS: Record<SearchMatch['role'], { icon: string; name: string }> = {
  user: { icon: 'account', name: 'User' },
  assistant: { icon: 'hubot', name: 'Assistant' },
  tool: { icon: 'tools', name: 'Tool' },
  system: { icon: 'info', name: 'System' },
};

const FORGET = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Forget This Event…' };

interface Result extends Entry {
  address?: string;
}

/** Searches as the user types. Each new text cancels the search before it. */
export async function searchPoints(cairn: Cairn, target: Target): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const picker = vscode.window.createQuickPick<Result>();
  // Matches stay newest first. The editor honours this property, although its types leave it out.
  Object.assign(picker, {
    title: cairn.repositories.title('Search Points', root),
    placeholder: 'A title, or text that was said, run or read',
    // The graph takes the focus back as the palette closes.
    ignoreFocusOut: true,
    sortByLabel: false,
  });
  let current = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  /** Enter was pressed before this text had its results, and takes the first of them. */
  let eager = false;
  let finish: (next: Entry['choose']) => void;
  const chosen = new Promise<Entry['choose']>((resolve) => (finish = resolve));

  const search = async (text: string, { signal }: AbortController) => {
    const open = (id: string, event?: number) => showGraph(cairn, { root, id, event, find: text });
    let items: Result[];
    try {
      items = results(text, await cairn.core.callWith({ signal }, 'searchWithTitles', root, text), open);
    } catch (error) {
      if (hasCode(error, 'cancelled')) return;
      items = [entry('error', explain(logError(cairn.log, error)), '')];
    }
    // It can have finished just as the text changed.
    if (signal.aborted) return;
    picker.items = items.map((item) => ({ ...item, alwaysShow: true }));
    picker.busy = false;
    if (eager && items[0]?.choose) finish(items[0].choose);
  };
  const stop = () => {
    clearTimeout(timer);
    current.abort();
  };
  picker.onDidChangeValue((text) => {
    stop();
    current = new AbortController();
    picker.busy = text.trim() !== '';
    [picker.items, eager] = [[], false];
    if (picker.busy) timer = setTimeout(() => void search(text, current), TYPING_MS);
  });
  picker.onDidAccept(() => {
    const choose = picker.selectedItems[0]?.choose;
    if (picker.busy) eager = true;
    else if (choose) finish(choose);
  });
  picker.onDidTriggerItemButton(({ item: { address } }) =>
    finish(() => vscode.commands.executeCommand('cairn.forgetEvent', { root, address })),
  );
  picker.onDidHide(() => finish(undefined));
  picker.show();

  const next = await chosen;
  stop();
  picker.dispose();
  await next?.();
}

function results(
  text: string,
  { titled, matches, more, damaged }: SearchResult & { titled: Point[] },
  open: (point: string, event?: number) => unknown,
): Result[] {
  const wanted = phrasePattern(text);
  const points = titled.map((point) => ({
    ...entry(KINDS[point.kind].icon, fromMatch(point.title, wanted), '', () => open(point.id)),
    detail: summarize(point),
  }));
  const events = matches.map(({ address, point, role, at, text: excerpt }) => ({
    ...entry(SPEAKERS[role].icon, fromMatch(excerpt, wanted), '', () => open(point, Number(address.split(':')[1]))),
    detail: [SPEAKERS[role].name, shortAddress(address), at && shortTime(at)].filter(Boolean).join(' · '),
    address,
    buttons: [FORGET],
  }));
  const found = [...points, ...events];
  return [
    ...(found.length > 0 ? found : [entry('search-stop', 'No title or event has this text', '')]),
    ...(more
      ? [entry('ellipsis', `These are the newest ${events.length} events`, 'Type more to narrow the search')]
      : []),
    ...(damaged[0] ? [entry('warning', `${plural(damaged.length, 'Point')} not searched`, damaged[0])] : []),
  ];
}

/** A row is narrower than an excerpt, and would be cut off before the match. */
function fromMatch(excerpt: string, wanted: RegExp): string {
  const match = excerpt.search(wanted);
  const start = excerpt.indexOf(' ', match - 30);
  return start > 15 && start < match ? `…${excerpt.slice(start + 1)}` : excerpt;
}
