import type { Snapshot } from '../../checkpoints/snapshot';
import type { Repo } from '../../git/repo';
import type { Advice } from '../../platform/actions';
import type { Capture, Turn } from '../../recording/turn';
import type { FileLine, Validation } from '../model';
import type { Policy } from '../policy';
import type { Work } from '../work';

/** What can be known even without a turn. */
export interface Facts {
  /** It has the objects of the work's tree. */
  repo: Repo;
  snapshot: Snapshot;
  /** Undefined when it cannot be read, which is a blocker of its own. */
  policy: Policy | undefined;
  turn: Turn | undefined;
  work: Work | undefined;
  validation: Validation[];
}

export interface TurnFacts extends Facts {
  turn: Turn & { baseline: Capture };
  work: Work;
}

export interface Refusal extends Advice {
  message: string;
  places?: FileLine[];
}

/** A remark says what was not checked, and does not refuse. */
export type Finding = Refusal | { remark: string };

export interface Gate {
  code: string;
  check(facts: Facts): Finding[] | Promise<Finding[]>;
}

/** A gate that has nothing to judge without a baseline. `no-baseline` refuses then. */
export const turnGate = (code: string, check: (facts: TurnFacts) => ReturnType<Gate['check']>): Gate => ({
  code,
  check: (facts) => (facts.work ? check(facts as TurnFacts) : []),
});

export const refuseIf = (condition: unknown, message: string, advice: string | Advice): Refusal[] =>
  condition ? [{ message, ...(typeof advice === 'string' ? { hint: advice } : advice) }] : [];

/** Refuses if there is any place. */
export const refuseAt = (places: (FileLine | string)[], message: string, advice: string | Advice): Refusal[] =>
  refuseIf(places.length > 0, message, advice).map((refusal) => ({
    ...refusal,
    places: places.map((place) => (typeof place === 'string' ? { path: place } : place)),
  }));
