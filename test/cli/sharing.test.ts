import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { fetch, MASTER, reachableText, refsOf, say, team, writeScript } from '../support/team';

describe('cairn push, fetch and forget', () => {
  it('shows what would go, and sends it only with consent', async () => {
    const { ours, theirs, remote } = team();
    const tip = await say(ours, 'one', 'Add totals');
    assert.match(cairn(ours, ['push', '--dry-run']).stdout, /Sessions new to origin:\n {2}Claude Code one: Add totals/);
    const refused = cairn(ours, ['push']);
    assert.equal(refused.code, 1);
    assert.match(refused.stderr, /Add totals.*--yes/s);
    assert.deepEqual(refsOf(remote), []);
    assert.equal(cairnJson(ours, ['push', '--yes']).pushed, true);
    assert.match(cairn(theirs, ['fetch']).stdout, /master: created/);
    assert.equal(theirs.git('rev-parse', MASTER), tip);
  });

  it('forgets only with consent, and says where the text still is', async () => {
    const { ours } = team();
    await say(ours, 'one', 'Northwind');
    cairnJson(ours, ['push', '--yes']);
    assert.equal(cairn(ours, ['forget', 'one']).code, 1);
    assert.match(reachableText(ours), /Northwind/);
    assert.match(cairn(ours, ['forget', 'one', '--yes']).stdout, /Already pushed.*origin\/master.*prunes/s);
    assert.doesNotMatch(reachableText(ours), /Northwind/);
  });

  it('imports nothing forgotten again as the transcript grows', () => {
    const { ours } = team();
    const file = join(tempFolder(), 'chat.jsonl');
    const stash = (...texts: string[]) => {
      appendFileSync(file, texts.map((text) => `${JSON.stringify({ role: 'user', text })}\n`).join(''));
      return cairnJson(ours, ['stash', '--session-file', file]);
    };
    const first = stash('Northwind', 'Second');
    const { replaced } = cairnJson(ours, ['forget', `${first.id}:1`, '--yes']);
    const next = stash('Third');
    assert.deepEqual([next.events, next.parents], [1, [replaced[first.id]]]);
    assert.doesNotMatch(reachableText(ours), /Northwind/);
    cairnJson(ours, ['forget', first.session.id, '--yes']);
    assert.equal(stash('Fourth').id, null);
    assert.doesNotMatch(reachableText(ours), /Second|Third|Fourth/);
  });

  it("connects with the user's own SSH command, agent, askpass and settings", async () => {
    const { ours, remote } = team();
    await say(ours, 'one', 'First');
    // Stands in for ssh: it runs the remote command here.
    const ssh = writeScript(
      tempFolder(),
      'connect',
      '[ "$SSH_AUTH_SOCK $SSH_ASKPASS $GIT_ASKPASS" = "a b c" ] && exec sh -c "$2"',
    );
    const env = {
      GIT_SSH_COMMAND: ssh,
      GIT_SSH_VARIANT: 'simple',
      SSH_AUTH_SOCK: 'a',
      SSH_ASKPASS: 'b',
      GIT_ASKPASS: 'c',
      EDITOR: 'vi',
      PAGER: 'less',
      GIT_CONFIG_PARAMETERS: "'credential.helper='",
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'core.sshCommand',
      GIT_CONFIG_VALUE_0: ssh,
    };
    ours.git('remote', 'set-url', 'origin', `git.example.invalid:${remote.root}`);
    const { code, stderr } = cairn(ours, ['push', '--yes'], { env });
    assert.deepEqual([code, stderr], [0, '']);
    assert.deepEqual(refsOf(remote), [MASTER]);
  });

  it('gives up on a silent remote, or when cancelled', async () => {
    const { ours } = team();
    await say(ours, 'one', 'First');
    ours.git('config', 'remote.origin.uploadpack', writeScript(tempFolder(), 'silent', 'read line'));
    await assert.rejects(fetch(ours, { signal: AbortSignal.timeout(500) }), { code: 'cancelled' });
    ours.git('config', 'cairn.remoteTimeout', '1');
    for (const command of ['fetch', 'push']) {
      const { code, stderr } = cairn(ours, [command]);
      assert.equal(code, 1);
      assert.match(stderr, /origin was silent for 1 second.*cairn.remoteTimeout/s);
    }
  });
});
