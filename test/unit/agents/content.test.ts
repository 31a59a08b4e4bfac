import assert from 'node:assert/strict';
import { tempFolder } from '../../support/environment';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { readTranscript } from '../../support/transcripts/read';

const start = () => new ClaudeTranscript(tempFolder('home'), '/work/shop');
const texts = async ({ path }: ClaudeTranscript) => (await readTranscript(path)).events.map(({ text }) => text);
const stored = async ({ path }: ClaudeTranscript) => JSON.stringify((await readTranscript(path)).events);

describe('what events leave out', () => {
  it('turns encoded images and documents into a line with type and size', async () => {
    const data = 'A'.repeat(4096);
    const log = start().bash(
      'shot',
      `<img src="data:image/webp;base64,${data}"> {"pdf":"JVBERi0A${data}"} sha512-${'b'.repeat(86)}==`,
    );
    assert.equal(
      (await texts(log))[1],
      `<img src="[image/webp, 3 KB]"> {"pdf":"[application/pdf, 3 KB]"} sha512-${'b'.repeat(86)}==`,
    );
  });

  it('leaves out a file of secrets that a tool reads, writes or edits', async () => {
    const log = start()
      .tool('Read', { file_path: '.env' }, 'MODE=plum')
      .write('.env.local', 'MODE=plum')
      .edit('id_rsa', 'plum', 'x');
    assert.equal((await texts(log))[1], '[.env: file of secrets, 9 bytes left out]');
    assert.doesNotMatch(await stored(log), /plum/);
  });

  it('leaves out one that the user prints with a shell escape', async () => {
    const log = start().prompt('<bash-input>cat .env</bash-input>').prompt('<bash-stdout>MODE=plum</bash-stdout>');
    assert.doesNotMatch(await stored(log), /plum/);
  });

  for (const command of [
    'cat .env',
    'cd api && head -n 5 "./.env.local" | sort',
    'grep -v "^#" .env',
    'cat .env*',
    "# don't commit it\ncat .env 2>&1 # it's short",
    'echo `cat .env`',
    'echo "MODE=\\"plum\\"" &> .env',
    'git show HEAD:.env',
    "bash -lc 'cat ~/.ssh/id_ed25519'",
    'docker exec web cat /app/.env',
    'Get-Content .\\.env',
    'grep --regexp=MODE .env',
    'echo MODE=plum >> .env',
    "cat > .env <<'EOF'\nMODE=plum\nEOF",
    'echo MODE=plum | tee -a .env',
    "sed -i 's/a/plum/' .env",
  ]) {
    it(`leaves out the content in ${JSON.stringify(command)}`, async () => {
      assert.doesNotMatch(await stored(start().bash(command, 'MODE=plum')), /plum/);
    });
  }

  for (const command of [
    'cat .env.example',
    'cp .env.example .env && npm test',
    'node --env-file .env test.js',
    'grep -rn process.env src',
    'echo .env >> .gitignore',
    'jq .key a.json',
    'ls -la .env | head',
    'source .env; npm test',
  ]) {
    it(`keeps ${JSON.stringify(command)} and its output`, async () => {
      assert.deepEqual(await texts(start().bash(command, 'fine')), [command, 'fine']);
    });
  }

  it('leaves out only its lines from a search or a diff of many files', async () => {
    const log = start().bash('grep -rn MODE .', './.env:1:MODE=plum\n./.env-2-SIZE=plum\n./a.ts:4:process.env.MODE');
    log.bash('git diff', 'diff --git a/.env b/.env\n+MODE=plum\ndiff --git a/a.ts b/a.ts\n+kept\n');
    assert.doesNotMatch(await stored(log), /plum/);
    assert.match(await stored(log), /a\.ts:4:process\.env\.MODE.*\+kept/);
  });
});
