import type { CommandTable } from '../ui/commands';
import { connectAgents, disconnectAgents } from './connect';
import { resumeIn, resumeSavepointIn } from './resume';

export const agentCommands: CommandTable = {
  'cairn.connectAgents': connectAgents,
  'cairn.disconnectAgents': disconnectAgents,
  'cairn.resumeIn': resumeIn,
  'cairn.resumeSavepointIn': resumeSavepointIn,
};
