import create from '../../skills/commands/checkpoint-create.md';
import list from '../../skills/commands/checkpoint-list.md';
import restore from '../../skills/commands/checkpoint-restore.md';
import footer from '../../skills/commands/footer.md';
import savepoint from '../../skills/commands/savepoint.md';

export interface SlashCommand {
  description: string;
  hint: string;
  /** `args` is how the agent spells what the user typed after the command. */
  prompt: (args: string) => string;
}

const DOCUMENT = /^---\ndescription: (.*)\nargument-hint: '(.*)'\n---\n\n([^]*)/;

function read(document: string): SlashCommand {
  // A checkout on Windows may have changed the line endings.
  const [, description = '', hint = '', steps = ''] =
    DOCUMENT.exec(`${document}\n${footer}`.replaceAll('\r\n', '\n')) ?? [];
  return { description, hint, prompt: (args) => `${steps}\nArguments: ${args}` };
}

export const SLASH_COMMANDS = {
  savepoint: read(savepoint),
  'checkpoint:create': read(create),
  'checkpoint:list': read(list),
  'checkpoint:restore': read(restore),
};
