import assert from 'node:assert/strict';
import { findTests, testPatterns } from '../../../core/evidence/test-command';
import { tempRepo } from '../../support/repo';

const isTestCommand = (line: string, patterns?: string[]) => findTests(line, patterns).length > 0;

describe('test commands', () => {
  it('knows runners through their wrappers', () => {
    const lines = `npm test;npm run test:unit -- -g x;pnpm --filter web test;yarn jest;npx -y vitest run;CI=1 timeout 60 uv run pytest -q;python3 -m unittest;cd a && cargo test --all;go test ./...;./gradlew :app:test;mvn -q clean verify;bundle exec rspec;node --test;node test.js;make -j4 check;dotnet test;bash -lc "npm test"`;
    assert.deepEqual(
      lines.split(';').filter((line) => !isTestCommand(line)),
      [],
    );
  });

  it('takes nothing else for one', () => {
    const lines = `echo npm test;cat test.js;test -f a;npm install test;npm run build;git commit -m "npm test";jest --watch;npm run test:watch;pytest --collect-only;cargo test --no-run;vitest list;cairn run -- npm test;# npm test`;
    assert.deepEqual(
      lines.split(';').filter((line) => isTestCommand(line)),
      [],
    );
  });

  for (const [line, proves] of Object.entries({
    'cd web && npm test 2>&1': [true, true],
    'ls; npm test > /tmp/log': [true, true],
    'npm run build && npm test': [true, false],
    'npm test && echo ok': [true, false],
    'set -o pipefail; npm test | tail': [true, false],
    'npm test | tail': [false, false],
    'npm test || true': [false, false],
    'true || npm test': [false, false],
    'npm test; echo $?': [false, false],
    'npm test\necho done': [false, false],
    'npm test &': [false, false],
  })) {
    it(`knows what the exit code of ${JSON.stringify(line)} proves`, () => {
      assert.deepEqual(
        findTests(line).map((test) => [test.command, test.provesPass, test.provesFailure]),
        [['npm test', ...proves]],
      );
    });
  }

  it('matches every value of cairn.testCommand', async () => {
    const repo = tempRepo({ a: 'a' });
    for (const value of ['./ci/verify*', 'npm run gate']) repo.git('config', '--add', 'cairn.testCommand', value);
    const patterns = await testPatterns(await repo.open());
    const lines = ['CI=1 ci/verify-all -v', 'npm run gate', 'npm run gates'];
    assert.deepEqual(
      lines.map((line) => isTestCommand(line, patterns)),
      [true, true, false],
    );
  });
});
