import type { Command } from 'commander';
import { blame, whyLine } from '../../core/history/blame';
import { shellSentence } from '../../core/platform/actions';
import { CairnError } from '../../core/platform/errors';
import { fetchAdvice } from '../../core/workflows/log';
import { repoOf } from '../input';
import { respond, warn } from '../output';
import { describeBlame, describeOrigin } from '../reports/points';

export function addWhyCommand(program: Command): void {
  program
    .command('why')
    .description('show the prompt and turn that wrote a line')
    .argument('<file:line>', 'as in src/cart.js:12')
    .action(async (place: string, _options: unknown, command: Command) => {
      // Compilers and search tools add a column.
      const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(place) ?? [];
      if (file === undefined) {
        throw new CairnError('invalid-argument', `"${place}" names no line.`, {
          hint: 'Give FILE:LINE, as in src/cart.js:12.',
        });
      }
      const repo = await repoOf(command);
      const origin = await whyLine(repo, { file, line: Number(line) });
      const { point = null, address = null, prompt = null } = origin ?? {};
      const next = origin ? [] : await fetchAdvice(repo);
      respond(command, { point, address, prompt }, () => [...describeOrigin(origin), ...next.map(shellSentence)]);
    });
}

export function addBlameCommand(program: Command): void {
  program
    .command('blame')
    .description('give each line of a file its turn, agent and model')
    .argument('<file>')
    .option('-L <from,to>', 'only these lines, as in 10,20 or 10,+5', lineRange)
    .option('--rev <commit>', 'the file as that commit has it (default: as it is now)')
    .action(async (file: string, { L, rev }: { L?: { from: number; to?: number }; rev?: string }, command: Command) => {
      const repo = await repoOf(command);
      const lines = await blame(repo, { file, rev, ...L });
      const rows = lines.map(({ line, origin }) => {
        const { point = null, address = null, agent = null, model = null, concurrent } = origin ?? {};
        return { line, point, address, agent, model, ...(concurrent && { concurrent }) };
      });
      respond(command, rows, () => describeBlame(lines));
      if (!lines.some(({ origin }) => origin)) (await fetchAdvice(repo)).map(shellSentence).forEach(warn);
    });
}

function lineRange(value: string): { from: number; to?: number } {
  const [, first, plus, last] = /^(\d{1,9})(?:,(?:(\+?)(\d{1,9}))?)?$/.exec(value) ?? [];
  const from = Number(first);
  const to = last === undefined ? undefined : Number(last) + (plus ? from - 1 : 0);
  if (from > 0 && (to ?? from) >= from) return { from, to };
  throw new CairnError('invalid-argument', `"${value}" is not a range of lines.`, {
    hint: 'Write it as 10,20 or 10,+5.',
  });
}

export function addReviewCommand(program: Command): void {
  program
    .command('review')
    .description("tell a branch's story as Markdown: each request, and the lines of it that survive")
    .argument('[range]', 'as in main..HEAD (default: from the merge base with the default branch to the working tree)')
    .action(async (range: string | undefined, _options: unknown, command: Command) => {
      const [{ reviewRange }, { renderReview }] = await Promise.all([
        import('../../core/workflows/review'),
        import('../../core/workflows/review-text'),
      ]);
      const repo = await repoOf(command);
      const review = await reviewRange(repo, range);
      respond(command, review, renderReview);
      if (review.added > 0 && review.byAgents === 0) (await fetchAdvice(repo)).map(shellSentence).forEach(warn);
    });
}
