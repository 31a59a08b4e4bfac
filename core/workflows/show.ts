import { code, utcTime } from '../briefing/markdown';
import { showPoint, type ShownPoint } from '../briefing/show';
import { objectSizes, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { shortId } from '../platform/text';
import { resolveId } from '../points/refs';
import { redact } from '../redaction/redact';
import { reviewCommit, type Review } from './review';
import { renderReview } from './review-text';

export type Shown = { markdown: string } & (
  { point: ShownPoint; review?: Review } | { commit: string; review: Review }
);

/** A Point, one of its events, or a commit of the project. A Point's name comes first, and a commit Point tells its commit's story. */
export async function show(repo: Repo, name: string): Promise<Shown> {
  const commit = name.includes(':') || (await resolveId(repo, name)) ? undefined : await resolveCommit(repo, name);
  // A Checkpoint is a commit too, and stands for the Point that cites it.
  if (
    commit !== undefined &&
    (await git(repo, ['for-each-ref', '--count=1', `--points-at=${commit}`, 'refs/checkpoints/'])) === ''
  ) {
    const review = await reviewCommit(repo, commit);
    const [time, subject = ''] = (
      await git(repo, ['log', '-1', '--no-show-signature', '--format=%cI%n%s', commit, '--'])
    ).split('\n');
    const heading = `# Commit ${shortId(commit)}\n\n${code(redact(subject).text)}, ${utcTime(time ?? '')}`;
    return { commit, review, markdown: `${heading}\n\n${renderReview(review)}` };
  }
  const point = await showPoint(repo, name);
  const cited = name.includes(':') ? undefined : point.link?.commit;
  if (cited === undefined || (await objectSizes(repo, [cited])).size === 0) return { point, markdown: point.markdown };
  const review = await reviewCommit(repo, cited);
  return { point, review, markdown: `${point.markdown}\n${renderReview(review)}` };
}
