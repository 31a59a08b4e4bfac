import { cairnJson } from '../support/cli';

/** In desktop VS Code the extension host's own executable is Electron. */
export const cli = (repo, ...args) => cairnJson(repo, args, { env: { ELECTRON_RUN_AS_NODE: '1' } });

/** Saves a ready Savepoint from outside the editor, as an agent does. */
export function saveByCli(repo, goal) {
  const handoff = ['--goal', goal, '--current-state', 'Half done', '--next-action', 'Finish'];
  const validation = [
    '--project-status',
    'not-run-justified',
    '--reason',
    'Only prose',
    '--next-validation',
    'npm test',
  ];
  return cli(repo, 'save', ...handoff, ...validation, '--force', '--assert-no-active-commands');
}
