import { closeEditor, openWindow } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { startLanguageServer } from '../support/language-client';
import { tempRepo, type TestRepo } from '../support/repo';
import { save, SAVEPOINT } from '../support/savepoint';
import { build, packExtension } from '../../scripts/project';
import { median, type Benchmark, type Measurement } from './measure';

const KEYSTROKES_A_ROUND = 10;
const ALLOWANCE_MS = 20;

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each keystroke breaks or mends a label, so that the answer cannot be the last one again. */
async function keystrokes(repo: TestRepo, rounds: number): Promise<Measurement> {
  const server = await startLanguageServer({ ipc: true });
  try {
    const file = await server.open(repo.path(SAVEPOINT));
    await file.shows();
    const [typed, empty] = [[], []];
    const type = (before: string, after: string, ...codes: string[]) =>
      timed(() => file.replace(before, after).then(() => file.shows(...codes)));
    for (let count = 0; count < rounds * KEYSTROKES_A_ROUND; count++) {
      typed.push(await type('- Next action:', '- Next actions:', 'field-missing'));
      empty.push(await timed(server.ping));
      typed.push(await type('- Next actions:', '- Next action:'));
    }
    const name = `diagnostics after a keystroke, against 2 empty round trips + ${ALLOWANCE_MS} ms`;
    return { name, subject: median(typed), baseline: 2 * median(empty) + ALLOWANCE_MS, target: 1 };
  } finally {
    await server.stop();
  }
}

/** As the editor itself reports it: loading the code, and running `activate`. */
async function activationTimes(workbench: Workbench) {
  await workbench.statusBarItem('Savepoint ready').waitFor();
  await workbench.runCommand('Developer: Show Running Extensions');
  const timeOf = async (name: RegExp) => {
    const has = workbench.page.locator('.name').filter({ hasText: name });
    const row = workbench.page.locator('.runtime-extensions-editor .monaco-list-row').filter({ has });
    return Number(/(\d+)\s*ms/.exec(await row.locator('.activation-time').innerText())[1]);
  };
  return { cairn: await timeOf(/^Cairn$/), git: await timeOf(/^Git$/) };
}

async function activation(repo: TestRepo, rounds: number): Promise<Measurement> {
  const samples = [];
  try {
    for (let round = 0; round <= rounds; round++) samples.push(await activationTimes(await openWindow(repo.root)));
  } finally {
    await closeEditor();
  }
  // The first round only fills caches.
  const of = (extension: string) => median(samples.slice(1).map((sample) => sample[extension]));
  return { name: "activation, against the editor's Git extension", subject: of('cairn'), baseline: of('git') };
}

export default {
  title: 'the language server, and the extension in a real editor',
  async *comparisons(_, rounds) {
    build();
    packExtension();
    const repo = tempRepo({ 'src/cart.txt': 'one\n' });
    await save(repo);
    yield await keystrokes(repo, rounds);
    yield await activation(repo, rounds);
  },
} satisfies Benchmark;
