import type { Command } from 'commander';
import { buffer } from 'node:stream/consumers';
import { HOOK_EVENTS } from '../../core/agents/profile';
import { repoAt } from '../../core/git/repo';
import { toCairnError } from '../../core/platform/errors';
import { runHook } from '../../core/workflows/hooks/run';
import { takeRepo } from '../early-repo';
import { folderOf } from '../input';
import { warn } from '../output';

export function addHookCommand(program: Command): void {
  program
    .command('hook')
    .description('record an event of an agent, whose payload is on standard input; always exits 0')
    .argument('[event]', HOOK_EVENTS.join(', '))
    // Settings that a later version wrote must not break an agent's turn either.
    .allowUnknownOption()
    .allowExcessArguments()
    .action((name: string | undefined, _options: unknown, command: Command) => handle(name, command));
}

/** A command of its own, since the launcher passes `hook` on only after set-up. Installing a plugin is consent too. */
export function addPluginHookCommand(program: Command): void {
  program
    .command('plugin-hook', { hidden: true })
    .argument('<agent>')
    .argument('[event]')
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (agent: string, name: string | undefined, _options: unknown, command: Command) => {
      const { isCoveredBySetup } = await import('../../core/setup/plugins');
      if (!(await isCoveredBySetup(agent))) await handle(name, command);
      // An agent may take a payload that nobody read for a failure.
      else if (!process.stdin.isTTY) await buffer(process.stdin);
    });
}

async function handle(name: string | undefined, command: Command): Promise<void> {
  const event = HOOK_EVENTS.find((each) => each === name);
  if (!event || process.stdin.isTTY) {
    warn(`cairn: Agents call this with their payload, for one of these events: ${HOOK_EVENTS.join(', ')}.`);
    return;
  }
  try {
    const reply = await runHook(event, await buffer(process.stdin), folderOf(command), (folder) =>
      repoAt(folder, takeRepo),
    );
    if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  } catch (error) {
    warn(`cairn: ${toCairnError(error).message}`);
  }
}
