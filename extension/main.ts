import * as vscode from 'vscode';
import { agents } from './agents/feature';
import type { Cairn, Feature } from './cairn';
import { checkpoints } from './checkpoints/feature';
import { evidence } from './evidence/feature';
import { graph } from './graph/feature';
import { language } from './language/feature';
import { launcher } from './launcher/feature';
import { milestones } from './milestones/feature';
import { points } from './points/feature';
import { repositories } from './repositories/feature';
import { Repositories } from './repositories/repositories';
import { restore } from './restore/feature';
import { revisions } from './revisions/feature';
import { savepoints } from './savepoints/feature';
import { sessions } from './sessions/feature';
import { sharing } from './sharing/feature';
import { turns } from './turns/feature';
import { walkthrough } from './walkthrough/feature';
import { Core } from './worker/client';

const FEATURES: Feature[] = [
  repositories,
  revisions,
  restore,
  savepoints,
  evidence,
  points,
  graph,
  sessions,
  sharing,
  turns,
  checkpoints,
  milestones,
  language,
  launcher,
  agents,
  walkthrough,
];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Cairn', { log: true });
  const core = new Core(context.asAbsolutePath('dist/worker.js'), log);
  const cairn: Cairn = { context, core, log, repositories: new Repositories(core, log) };
  context.subscriptions.push(...FEATURES.flatMap((start) => start(cairn)), cairn.repositories, core, log);
}
