import { existsSync } from 'node:fs';
import type { Reply } from '../../agents/profile';
import { quote } from '../../briefing/markdown';
import type { Repo } from '../../git/repo';
import { typed } from '../../platform/actions';
import { toCairnError } from '../../platform/errors';
import { firstFew } from '../../platform/text';
import { readReplacements } from '../../points/forgotten';
import { claimPendingResume, readBinding } from '../../recording/binding';
import { readStanding, refOf } from '../../recording/standing';
import { defaultSavepointPath } from '../../savepoints/location';
import { renderReport } from '../../savepoints/report';
import { loadSavepoint } from '../../savepoints/verify';
import { writeBriefing } from '../briefing';
import {
  CAIRN_PREFIX,
  CONTEXT_BYTES,
  contextReply,
  hooksOf,
  saveEvents,
  type HookContext,
  type HookHandler,
} from './event';

const REPORT_BYTES = 2500;
const LOAD = typed({ action: 'load' });
const SAVEPOINT_EXISTS = `${CAIRN_PREFIX} This repository has a Savepoint, .savepoint/SAVEPOINT.md. If asked to continue earlier work, run ${LOAD} first.`;

export const onStart: HookHandler = async (context) => {
  const { repo, payload, state } = context;
  state.releasedAt = undefined;
  const tips =
    payload.source === 'compact' ? await ownTips(context) : ((await claimPendingResume(repo, payload))?.points ?? []);
  if (!hooksOf(payload).briefsAtPrompt) return openingReply(context, tips);
  if (tips.length > 0 || state.pending === undefined) state.pending = tips;
  return undefined;
};

/** Something may have been forgotten since the Session started. */
export async function pendingReply(context: HookContext, tips: string[]): Promise<Reply | undefined> {
  const replaced = readReplacements(context.repo);
  return openingReply(
    context,
    tips.map((id) => replaced.get(id) ?? id),
  );
}

async function openingReply({ repo, payload }: HookContext, tips: string[]): Promise<Reply | undefined> {
  const hasSavepoint = existsSync(defaultSavepointPath(repo));
  if (tips.length > 0) return contextReply(payload, await handOver(repo, tips, hasSavepoint));
  return hasSavepoint ? contextReply(payload, SAVEPOINT_EXISTS) : undefined;
}

async function ownTips(context: HookContext): Promise<string[]> {
  await saveEvents(context).catch(context.report);
  const ref = refOf(context.payload);
  const [{ tip }, { points }] = [await readStanding(context.repo, ref), readBinding(context.repo, ref)];
  return tip === undefined ? points : [tip, ...points];
}

async function handOver(repo: Repo, tips: string[], hasSavepoint: boolean): Promise<string> {
  const report = hasSavepoint
    ? `\n## The Savepoint, checked against the files now\n\n${await driftReport(repo)}\n`
    : '';
  const bytes = CONTEXT_BYTES - Buffer.byteLength(report);
  return (await writeBriefing(repo, tips, { bytes })).markdown + report;
}

async function driftReport(repo: Repo): Promise<string> {
  const report = await loadSavepoint(defaultSavepointPath(repo)).then(
    ({ lines }) =>
      renderReport({
        lines: lines.filter(({ level, label }) => level !== 'ok' || /drift|READY|Next/.test(label)).map(brief),
      }),
    (error: unknown) => toCairnError(error).message,
  );
  let limit = REPORT_BYTES;
  while (Buffer.byteLength(quote(report.trim(), limit)) > REPORT_BYTES) limit >>= 1;
  return `${quote(report.trim(), limit)}\n\n${LOAD} gives the whole report.`;
}

function brief<Line extends { items: string[] }>(line: Line): Line {
  return { ...line, items: firstFew(line.items, 10) };
}
