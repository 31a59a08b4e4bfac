import type { Adapter } from '../adapter';
import { claude } from './claude';
import { copilot } from './copilot';

/** The agents that Cairn knows. A file that none of them recognizes is read as plain JSON Lines. */
export const ADAPTERS: Adapter[] = [copilot, claude];
