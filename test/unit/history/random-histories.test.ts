import assert from 'node:assert/strict';
import { blame } from '../../../core/history/blame';
import { playHistory } from '../../support/authors';

const HISTORIES = Number(process.env.CAIRN_HISTORIES ?? 4);

describe('blame of random histories', () => {
  it("gives 98% of agents' lines the right turn and at most 0.5% of people's any, in a fresh clone", async function () {
    this.timeout(HISTORIES * 120_000);
    const lines = { agents: 0, people: 0 };
    const wrong = { agents: [] as string[], people: [] as string[] };
    for (let history = 0; history < HISTORIES; history++) {
      const { repo, project } = await playHistory(`${process.env.CAIRN_SEED ?? 1}.${history}`, 50);
      const clone = repo.clone();
      clone.git('fetch', '-q', 'origin', 'refs/points/*:refs/points/*');
      for (const [file, truth] of project) {
        for (const { line, text, origin } of await blame(await clone.open(), { file })) {
          const { author } = truth[line - 1];
          const whose = author === undefined ? 'people' : 'agents';
          lines[whose]++;
          if (origin?.prompt !== author)
            wrong[whose].push(`${history} ${file}:${line} ${text} is ${author}'s, not ${origin?.prompt}'s`);
        }
      }
    }
    const report = `${wrong.agents.length} of ${lines.agents}, and ${wrong.people.length} of ${lines.people}:\n${[...wrong.agents, ...wrong.people].join('\n')}`;
    if (process.env.CAIRN_HISTORIES) console.log(report);
    assert.ok(lines.agents > 50 * HISTORIES && lines.people > 30 * HISTORIES, report);
    assert.ok(wrong.agents.length <= 0.02 * lines.agents && wrong.people.length <= 0.005 * lines.people, report);
  });
});
