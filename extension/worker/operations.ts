import { checkpointOperations } from '../checkpoints/operations';
import { pointOperations } from '../points/operations';
import { repositoryOperations } from '../repositories/operations';
import { restoreOperations } from '../restore/operations';
import { revisionOperations } from '../revisions/operations';
import { savepointOperations } from '../savepoints/operations';

export const operations = {
  ...repositoryOperations,
  ...revisionOperations,
  ...restoreOperations,
  ...savepointOperations,
  ...pointOperations,
  ...checkpointOperations,
};

type Operations = typeof operations;
export type OperationName = keyof Operations;
export type ArgumentsOf<Name extends OperationName> =
  Parameters<Operations[Name]> extends [unknown, ...infer Rest] ? Rest : [];
export type ResultOf<Name extends OperationName> = Awaited<ReturnType<Operations[Name]>>;
