import * as vscode from 'vscode';
import { shortAddress } from '../../core/briefing/markdown';
import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { SearchMatch, SearchResult } from '../../core/points/search';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import { entry, type Entry } from '../ui/questions';
import { shortTime } from '../ui/text';
import { openEvent } from './document';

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
    placeholder: 'Text that was said, run or read',
    sortByLabel: false,
  });
  let current = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  const search = async (text: string, { signal }: AbortController) => {
    try {
      const found = await cairn.core.callWith({ signal }, 'searchPoints', root, { text });
      picker.items = results(root, text, found).map((item) => ({ ...item, alwaysShow: true }));
    } catch (error) {
      if (hasCode(error, 'cancelled')) return;
      picker.items = [{ ...entry('error', explain(logError(cairn.log, error)), ''), alwaysShow: true }];
    }
    picker.busy = false;
  };
  const stop = () => {
    clearTimeout(timer);
    current.abort();
  };
  picker.onDidChangeValue((text) => {
    stop();
    current = new AbortController();
    picker.busy = text.trim() !== '';
    // A quick Enter must not open a match of the text before.
    picker.items = [];
    if (picker.busy) timer = setTimeout(() => void search(text, current), TYPING_MS);
  });

  const next = await new Promise<Entry['choose']>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0]?.choose && resolve(picker.selectedItems[0].choose));
    picker.onDidTriggerItemButton(({ item: { address } }) =>
      resolve(() => vscode.commands.executeCommand('cairn.forget', { root, address })),
    );
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  stop();
  picker.dispose();
  await next?.();
}

function results(root: string, text: string, { matches, more, damaged }: SearchResult): Result[] {
  const found = matches.map(({ address, point, role, at, text: excerpt }) => ({
    ...entry(SPEAKERS[role].icon, fromMatch(excerpt, text), '', () => openEvent({ root, id: point }, address, text)),
    detail: [SPEAKERS[role].name, shortAddress(address), at && shortTime(at)].filter(Boolean).join(' · '),
    address,
    buttons: [FORGET],
  }));
  return [
    ...(found.length > 0 ? found : [entry('search-stop', 'No event has this text', '')]),
    ...(more ? [entry('ellipsis', `These are the newest ${found.length}`, 'Type more to narrow the search')] : []),
    ...(damaged[0] ? [entry('warning', `${plural(damaged.length, 'Point')} not searched`, damaged[0])] : []),
  ];
}

/** A row is narrower than an excerpt, and would be cut off before the match. */
function fromMatch(excerpt: string, text: string): string {
  const start = excerpt.indexOf(' ', excerpt.toLowerCase().indexOf(text.toLowerCase()) - 30);
  return start > 15 && excerpt.slice(start).toLowerCase().includes(text.toLowerCase())
    ? `…${excerpt.slice(start + 1)}`
    : excerpt;
}
