import { createHash } from 'node:crypto';
import { runHook } from '../../core/workflows/hooks/run';
import { HookedClaude, HookedCopilot } from './hooked';
import { tempRepo, type Files, type TestRepo } from './repo';

// Random histories in which the true author of each line is known.

export interface Line {
  text: string;
  /** The prompt of the turn that wrote it. Undefined for a person. */
  author?: string;
}

export type Project = Map<string, Line[]>;

/** Numbers from 0 up to 1 that depend only on the seed. */
function randomFrom(seed: string) {
  let count = 0;
  return () => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

const WORDS = 'cart total price order tax item user rate sum code stock fee'.split(' ');
/** Everyone writes these, again and again. */
const EVERYDAY = ['return result;', 'count += 1;', 'const result = [];', 'if (!input) return;'];

/** Runs hooks in this process, which is several times quicker than starting the CLI for each. */
async function takeTurn(agent: HookedClaude | HookedCopilot, prompt: string, work: () => void) {
  const { transcript, repo } = agent;
  const payload =
    agent instanceof HookedClaude
      ? agent.payload('prompt', { prompt })
      : {
          sessionId: agent.id,
          cwd: repo.root,
          transcriptPath: transcript.path,
          prompt,
          timestamp: Date.now() + 60_000 * ++pauses,
        };
  const fire = (event) => runHook(event, Buffer.from(JSON.stringify(payload)), repo.root);
  await fire('prompt');
  if (agent instanceof HookedClaude) agent.transcript.prompt(prompt);
  else agent.transcript.record('user.message', { content: prompt });
  work();
  if (agent instanceof HookedClaude) agent.transcript.answer('Done.');
  else agent.transcript.record('assistant.message', { content: 'Done.' });
  await fire('stop');
}

let pauses = 0;

/** Two agents, a person and a formatter work on a branch, with commits, amends, stashes, rebases and squashes. */
export async function playHistory(seed: string, steps: number): Promise<{ repo: TestRepo; project: Project }> {
  const random = randomFrom(seed);
  const below = (count: number) => Math.floor(random() * count);
  const pick = <T>(items: T[]) => items[below(items.length)];
  const word = () => pick(WORDS) + pick(WORDS).toUpperCase() + below(100);
  const statement = (author?: string): Line => ({
    text: `  ${random() < 0.2 ? pick(EVERYDAY) : `const ${word()} = ${word()}(${word()}, '${pick(WORDS)}');`}`,
    author,
  });
  const block = (author?: string): Line[] => [
    { text: `function ${word()}(input) {`, author },
    ...Array.from({ length: 1 + below(5) }, () => statement(author)),
    { text: '}', author },
    { text: '', author },
  ];
  const project: Project = new Map(
    ['a.js', 'b.js', 'c.js'].map((path) => [path, [...block(), ...block(), ...block()]]),
  );
  const textOf = (lines: Line[]) => lines.map(({ text }) => `${text}\n`).join('');
  const files = (): Files => Object.fromEntries([...project].map(([path, lines]) => [path, textOf(lines)]));
  const repo = tempRepo(files());
  repo.git('switch', '-qc', 'work');
  let written = files();
  const changed = (): Files => {
    const [before, now] = [written, (written = files())];
    return Object.fromEntries(
      Object.keys({ ...before, ...now })
        .filter((path) => before[path] !== now[path])
        .map((path) => [path, now[path] ?? null]),
    );
  };

  const placesOf = (lines: Line[], pattern: RegExp) => lines.flatMap(({ text }, at) => (pattern.test(text) ? at : []));
  const starts = (lines: Line[]) => [...placesOf(lines, /^function/), lines.length];
  const statements = (lines: Line[]) => placesOf(lines, /^\s+const \w+\d = .*;$/);
  const cutBlock = (lines: Line[]) => {
    const [all, at] = [starts(lines), below(starts(lines).length - 1)];
    return all.length > 2 ? lines.splice(all[at], all[at + 1] - all[at]) : [];
  };
  function edit(path: string, author?: string) {
    const lines = project.get(path);
    const [choice, at] = [random(), pick(statements(lines))];
    if (choice < 0.45 || at === undefined) lines.splice(pick(starts(lines)), 0, ...block(author));
    else if (choice < 0.7) lines.splice(at, 0, statement(author));
    else if (choice < 0.92)
      lines.splice(at, 1, { ...statement(author), text: `  const ${word()} = ${word()}(${word()});` });
    else cutBlock(lines);
  }
  function format(lines: Line[]) {
    const [indent, quote] = [pick(['  ', '    ', '\t']), pick(["'", '"'])];
    const formatted = lines.flatMap((line) => {
      const text = line.text.replace(/^\s+/, indent).replace(/['"]/g, quote);
      const [, head, ...parts] = (random() < 0.1 && /^(\s+const .*\()(\w+,) (.*)\);$/.exec(text)) || [];
      const texts = head ? [head, indent + indent + parts[0], `${indent}${indent}${parts[1]},`, `${indent});`] : [text];
      return texts.map((each) => ({ ...line, text: each }));
    });
    lines.splice(0, lines.length, ...formatted);
  }
  const move = () => {
    const [moved, to] = [cutBlock(pick([...project.values()])), pick([...project.values()])];
    to.splice(pick(starts(to)), 0, ...moved);
  };

  const agents = [new HookedClaude(repo), new HookedCopilot(repo)];
  const somePath = () => pick([...project.keys()]);
  for (let step = 0; step < steps; step++) {
    const [choice, prompt, path] = [random(), `Turn ${step}`, somePath()];
    const [claude, agent] = [agents[0] as HookedClaude, pick(agents)];
    if (choice < 0.25) {
      await takeTurn(agent, prompt, () => {
        for (let count = below(3); count >= 0; count--) edit(somePath(), prompt);
        if (random() < 0.15) move();
        if (random() < 0.15) format(project.get(path));
        agent.edit(changed());
      });
    } else if (choice < 0.45) {
      // A person edits while the agent's edit tool does, at times in the same file.
      await takeTurn(claude, prompt, () => {
        const before = textOf(project.get(path));
        edit(path, prompt);
        const call = claude.transcript.call('Edit', {
          file_path: repo.path(path),
          ...smallestEdit(before, textOf(project.get(path))),
        });
        repo.write(changed());
        claude.transcript.result(call, 'Updated.');
        if (random() < 0.5) edit(somePath());
        repo.write(changed());
      });
    } else if (choice < 0.63) edit(path);
    else if (choice < 0.69) format(project.get(path));
    else if (choice < 0.75) move();
    else if (choice < 0.78) project.set(`${word()}.js`, project.get(path)).delete(path);
    else if (choice < 0.87) repo.commit();
    else if (choice < 0.9) {
      repo.git('stash', '-qu');
      if (repo.git('stash', 'list')) repo.git('stash', 'pop', '-q');
    } else {
      repo.commit();
      repo.git('switch', '-q', 'main');
      repo.commit({ [`notes-${step}.txt`]: `${word()}\n` });
      const squashes = choice < 0.95;
      if (squashes) {
        repo.git('merge', '-q', '--squash', 'work');
        repo.commit();
      }
      repo.git('switch', '-q', ...(squashes ? ['-C'] : []), 'work');
      repo.git('rebase', '-q', 'main');
    }
    repo.write(changed());
  }
  repo.commit();
  return { repo, project };
}

/** The lines that differ, with as many around them as make the old text the only one of its kind. */
function smallestEdit(before: string, after: string) {
  const [old, now] = [before, after].map((text) => text.split(/(?<=\n)/));
  let [start, end] = [0, 0];
  while (start < Math.min(old.length, now.length) && old[start] === now[start]) start++;
  while (end < Math.min(old.length, now.length) - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const part = (lines: string[]) => lines.slice(start, lines.length - end).join('');
  while (before.split(part(old)).length !== 2 || part(old) === '')
    [start, end] = [Math.max(0, start - 1), Math.max(0, end - 1)];
  return { old_string: part(old), new_string: part(now) };
}
