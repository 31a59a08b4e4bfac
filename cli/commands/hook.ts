import type { Command } from 'commander';
import { buffer } from 'node:stream/consumers';
import { HOOK_EVENTS } from '../../core/agents/profile';
import { handleHook } from '../hook';
import { folderOf } from '../input';

export function addHookCommand(program: Command): void {
  program
    .command('hook')
    .description('record an event of an agent, whose payload is on standard input; always exits 0')
    .argument('[event]', HOOK_EVENTS.join(', '))
    // Settings that a later version wrote must not break an agent's turn either.
    .allowUnknownOption()
    .allowExcessArguments()
    .action((name: string | undefined, _options: unknown, command: Command) => handleHook(name, folderOf(command)));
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
      if (!(await isCoveredBySetup(agent))) await handleHook(name, folderOf(command));
      // An agent may take a payload that nobody read for a failure.
      else if (!process.stdin.isTTY) await buffer(process.stdin);
    });
}
