import type { Spent, Usage } from '../agents/session';
import { storedId } from '../points/encode';
import { sumUsage } from '../points/usage';

/** Adds up the usage of one Point. */
export class Spending {
  private own: Usage[] = [];
  private delegated: Usage[] = [];

  add(spent: Spent[]): this {
    this.own = sumUsage([this.own, spent.filter(({ delegated }) => !delegated)]);
    this.delegated = sumUsage([this.delegated, spent.filter(({ delegated }) => delegated)]);
    return this;
  }

  /** The model that wrote most of the main conversation comes first. Undefined if the agent recorded nothing. */
  total(): Usage[] | undefined {
    const usage = sumUsage([this.own, this.delegated].map((list) => list.toSorted((a, b) => b.output - a.output)));
    return usage.length > 0 ? usage.map((each) => ({ ...each, model: storedId(each.model) })) : undefined;
  }
}
