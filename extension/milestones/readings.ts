import { isDeepStrictEqual } from 'node:util';
import type { Milestone } from '../../core/milestones/history';
import type { Repository } from '../repositories/repositories';
import type { Core } from '../worker/client';
import type { ResultOf } from '../worker/operations';

export type Reading = ResultOf<'readLatestTurn'>;

/**
 * What the view shows. The editor loses a click on a row while its view reloads, and the gates take a while,
 * so they run aside, and the view reloads from here only when there is news.
 */
export class Readings {
  private readonly turns = new WeakMap<Repository, Promise<Reading>>();
  private readonly histories = new WeakMap<Repository, { key: string; milestones: Milestone[] }>();

  constructor(private readonly core: Core) {}

  turn(repository: Repository): Promise<Reading> {
    const reading = this.turns.get(repository) ?? this.core.call('readLatestTurn', repository.root);
    this.turns.set(repository, reading);
    return reading;
  }

  /** Finding milestones can walk the whole history, so it is done once for each HEAD. */
  async history(repository: Repository, head: string | null, limit: number): Promise<Milestone[]> {
    const [key, known] = [`${head} ${limit}`, this.histories.get(repository)];
    if (known?.key === key) return known.milestones;
    const milestones = await this.core.call('listMilestones', repository.root, limit);
    this.histories.set(repository, { key, milestones });
    return milestones;
  }

  /** Runs the gates again, and says whether there is news. A failure is kept, for the view to show. */
  async renew(repository: Repository): Promise<boolean> {
    const next = this.core.call('readLatestTurn', repository.root);
    const [before, after] = await Promise.allSettled([this.turns.get(repository), next]);
    this.turns.set(repository, next);
    return !isDeepStrictEqual(before, after);
  }

  forget(repository: Repository): void {
    this.turns.delete(repository);
  }
}
