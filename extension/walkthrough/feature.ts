import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { walkthroughCommands } from './commands';

export const walkthrough: Feature = (cairn) => registerCommands(cairn, walkthroughCommands);
