import * as vscode from 'vscode';
import { agents } from './agents/feature';
import { launcher } from './agents/launcher';
import { agentBlame } from './blame/feature';
import type { Cairn, Feature } from './cairn';
import { checkpoints } from './checkpoints/rows';
import { commands } from './commands';
import { evidence } from './evidence';
import { graph } from './graph/feature';
import { language } from './language';
import { milestones } from './milestones/feature';
import { points } from './points/feature';
import { repositories } from './repositories/feature';
import { Repositories } from './repositories/repositories';
import { review } from './review/feature';
import { revisions } from './revisions';
import { savepoints } from './savepoints/status-bar';
import { bisecting } from './turns/bisect';
import { Core } from './worker/client';

const FEATURES: Feature[] = [
  repositories,
  revisions,
  savepoints,
  evidence,
  points,
  graph,
  agentBlame,
  review,
  bisecting,
  checkpoints,
  milestones,
  language,
  launcher,
  agents,
  commands,
];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Cairn', { log: true });
  const core = new Core(context.asAbsolutePath('dist/worker.js'), log, context.workspaceState);
  const cairn: Cairn = { context, core, log, repositories: new Repositories(core, log, context.workspaceState) };
  context.subscriptions.push(...FEATURES.flatMap((start) => start(cairn)), cairn.repositories, core, log);
}
