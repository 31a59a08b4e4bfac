import type { Command } from 'commander';
import { createProgram } from '../cli/program';

const INTRODUCTION = `# Commands

Every command takes \`--repo DIR\` to work in another folder, and \`--json\` to print one JSON value. A failure then prints
\`{"error": {"code", "message", "hint"}}\`. Exit 0 means done, and 1 refused or failed, with the cause on standard error;
exceptions are given below. A command that asks first takes \`--yes\`, and needs it without a terminal. Paths are relative
to the current folder, and in output to the worktree's root.

<!-- Written from the program's own help by \`npm run reference\`. -->
`;

function section(command: Command, name: string): string[] {
  const children = command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => child.name() !== 'help');
  let help = '';
  command
    .configureHelp({ showGlobalOptions: false, helpWidth: 110 })
    .configureOutput({ writeOut: (text) => (help += text) });
  command.outputHelp();
  const text = help.replace(/^ +-h, --help .*\n/m, '').replace(/\nOptions:\n(?=\n|$)/, '');
  const own = children.length > 0 ? [] : [`## ${name}\n\n\`\`\`text\n${text.trim()}\n\`\`\`\n`];
  return [...own, ...children.flatMap((child) => section(child, `${name} ${child.name()}`.trim()))];
}

/** docs/commands.md, as the program would write it. */
export async function commandReference() {
  return [INTRODUCTION, ...section(await createProgram(), '')].join('\n');
}
