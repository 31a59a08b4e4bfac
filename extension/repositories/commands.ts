import type { CommandTable } from '../ui/commands';

export const repositoryCommands: CommandTable = {
  'cairn.refresh': ({ repositories }) => repositories.discover(),
  'cairn.showLog': ({ log }) => log.show(),
};
