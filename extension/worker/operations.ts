import { agentOperations } from '../agents/operations';
import { checkpointOperations } from '../checkpoints/operations';
import { evidenceOperations } from '../evidence/operations';
import { graphOperations } from '../graph/operations';
import { launcherOperations } from '../launcher/operations';
import { milestoneOperations } from '../milestones/operations';
import { pointOperations } from '../points/operations';
import { repositoryOperations } from '../repositories/operations';
import { restoreOperations } from '../restore/operations';
import { revisionOperations } from '../revisions/operations';
import { savepointOperations } from '../savepoints/operations';
import { sessionOperations } from '../sessions/operations';
import { sharingOperations } from '../sharing/operations';
import { turnOperations } from '../turns/operations';

export const operations = {
  ...repositoryOperations,
  ...revisionOperations,
  ...restoreOperations,
  ...savepointOperations,
  ...evidenceOperations,
  ...pointOperations,
  ...graphOperations,
  ...sessionOperations,
  ...sharingOperations,
  ...turnOperations,
  ...checkpointOperations,
  ...milestoneOperations,
  ...launcherOperations,
  ...agentOperations,
};

type Operations = typeof operations;
export type OperationName = keyof Operations;
export type ArgumentsOf<Name extends OperationName> =
  Parameters<Operations[Name]> extends [unknown, ...infer Rest] ? Rest : [];
export type ResultOf<Name extends OperationName> = Awaited<ReturnType<Operations[Name]>>;
