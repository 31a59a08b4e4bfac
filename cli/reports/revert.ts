import type { RevertPlan } from '../../core/turns/revert';

export const revertTitle = ({ request, title }: RevertPlan): string => `Revert of ${request.source.name} "${title}"`;
