import type { RevertPlan } from '../../core/history/revert';

export const revertTitle = ({ request, title }: RevertPlan): string => `Revert of ${request.source.name} "${title}"`;
