import { shortId } from '../../core/platform/text';
import type { Branch } from '../../core/points/branches';
import { table } from '../output';

export const describeBranches = (branches: Branch[]): string[] =>
  branches.length === 0
    ? ['No branches yet. The first Point starts master.']
    : table(branches.map(({ name, tip }) => [name, shortId(tip)]));

export const describeCreatedBranch = ({ name, tip }: Branch): string => `Created ${name} at ${shortId(tip)}.`;
