import type { Payload, Reply } from '../../agents/profile';
import { quote } from '../../briefing/markdown';
import type { Unnamed } from '../../briefing/reading';
import type { Repo } from '../../git/repo';
import { typed } from '../../platform/actions';
import { firstFew, timeAgo } from '../../platform/text';
import { readReplacements } from '../../points/forgotten';
import { claimPendingResume, readBinding } from '../../recording/binding';
import { readStanding, refOf } from '../../recording/standing';
import { latestWork } from '../../recording/work';
import { openSavepoint, type ChosenSavepoint } from '../../savepoints/choose';
import { renderReport, type SavepointReport } from '../../savepoints/report';
import { loadChosen } from '../../savepoints/verify';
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

export const onStart: HookHandler = async (context) => {
  const { repo, payload, state } = context;
  state.releasedAt = undefined;
  const resumed = payload.source === 'compact' ? undefined : await claimPendingResume(repo, payload);
  // Another settings file has run this hook already, and a second reply could take the place of its briefing.
  if (!resumed && hooksOf(payload).startsOnce && readBinding(repo, refOf(payload)).points.length > 0) return undefined;
  const tips = payload.source === 'compact' ? await ownTips(context) : (resumed?.points ?? []);
  if (tips.length > 0) state.reading = resumed?.reading;
  if (!hooksOf(payload).briefsAtPrompt) return openingReply(context, tips);
  if (tips.length > 0 || state.pending === undefined) state.pending = tips;
  return undefined;
};

/** Something may have been forgotten since the Session started. */
export async function pendingReply(context: HookContext, tips: string[]): Promise<Reply | undefined> {
  if (hooksOf(context.payload).startsOnce) return openingReply(context, await ownTips(context));
  const replaced = readReplacements(context.repo);
  return openingReply(
    context,
    tips.map((id) => replaced.get(id) ?? id),
  );
}

async function openingReply({ repo, payload, state }: HookContext, tips: string[]): Promise<Reply | undefined> {
  // One that cannot be read is still there, and `load` says what is wrong with it.
  const savepoint = await openSavepoint(repo).catch(() => 'unread' as const);
  if (tips.length > 0)
    return contextReply(
      payload,
      await handOver(repo, tips, state.reading, savepoint === 'unread' ? undefined : savepoint),
    );
  if (!savepoint) return earlierWorkReply(repo, payload);
  const where =
    savepoint !== 'unread' && savepoint.heldBy !== undefined
      ? 'This Git branch has a Savepoint, which is not the one in'
      : 'This repository has a Savepoint,';
  return contextReply(
    payload,
    `${CAIRN_PREFIX} ${where} .savepoint/SAVEPOINT.md. If asked to continue earlier work, run ${LOAD} first.`,
  );
}

/** It quotes nothing, since a title may be a teammate's text. */
async function earlierWorkReply(repo: Repo, payload: Payload): Promise<Reply | undefined> {
  const isNew = payload.source !== 'resume' && payload.source !== 'compact';
  const work = isNew ? await latestWork(repo, payload) : undefined;
  const read = typed({ action: 'resume' });
  return (
    work &&
    contextReply(
      payload,
      `${CAIRN_PREFIX} This Git branch has earlier work (${timeAgo(work.updatedAt)}). If asked to continue it, run ${read} first.`,
    )
  );
}

async function ownTips(context: HookContext): Promise<string[]> {
  await saveEvents(context).catch(context.report);
  const ref = refOf(context.payload);
  const [{ tip }, { points }] = [await readStanding(context.repo, ref), readBinding(context.repo, ref)];
  return tip === undefined ? points : [tip, ...points];
}

/** One briefing has one next action, so the Savepoint is checked only if it is the handoff that the briefing gives. */
async function handOver(
  repo: Repo,
  tips: string[],
  reading: Unnamed | undefined,
  savepoint: ChosenSavepoint | undefined,
): Promise<string> {
  const loaded = savepoint && (await loadChosen(repo, savepoint));
  const report = loaded ? `\n## The Savepoint, checked against the files now\n\n${driftReport(loaded)}\n` : '';
  const bytes = CONTEXT_BYTES - Buffer.byteLength(report);
  const { markdown, handoffs } = await writeBriefing(repo, tips, { bytes }, reading);
  return handoffs?.includes(loaded?.point ?? '') ? markdown + report : markdown;
}

function driftReport({ lines }: SavepointReport): string {
  const report = renderReport({
    lines: lines.filter(({ level, label }) => level !== 'ok' || /drift|READY/.test(label)).map(brief),
  });
  let limit = REPORT_BYTES;
  while (Buffer.byteLength(quote(report.trim(), limit)) > REPORT_BYTES) limit >>= 1;
  return `${quote(report.trim(), limit)}\n\n${LOAD} gives the whole report.`;
}

function brief<Line extends { items: string[] }>(line: Line): Line {
  return { ...line, items: firstFew(line.items, 10) };
}
