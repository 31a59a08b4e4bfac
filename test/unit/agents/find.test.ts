import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findSessions, formatWarning, identifySession } from '../../../core/agents/read';
import { tempFolder } from '../../support/environment';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { readTranscript } from '../../support/transcripts/read';

describe('finding Sessions', () => {
  const original = { HOME: process.env.HOME, USERPROFILE: process.env.USERPROFILE };
  let [home, parent] = ['', ''];
  beforeEach(() => {
    [home, parent] = [tempFolder('home'), tempFolder()];
    Object.assign(process.env, { HOME: home, USERPROFILE: home });
  });
  afterEach(() => Object.assign(process.env, original));

  const folder = (name: string) => (mkdirSync(join(parent, name), { recursive: true }), join(parent, name));
  const session = (cwd: string, title: string) => new ClaudeTranscript(home, cwd).turn(title, 'Done');
  const titles = async (root: string) => (await findSessions({ root })).sessions.map(({ title }) => title).sort();

  it('lists every agent, newest first', async () => {
    const root = folder('shop');
    utimesSync(new CopilotTranscript(home, root).turn('Old', 'Done').path, 1000, 1000);
    new CopilotTranscript(home, folder('other')).turn('Elsewhere', 'Done');
    session(root, 'New').subagent('a1').turn('Part', 'Done');
    const { sessions, warnings } = await findSessions({ root });
    assert.deepEqual(
      sessions.map(({ agent, title }) => `${agent} ${title}`),
      ['claude New', 'copilot Old'],
    );
    assert.deepEqual(warnings, []);
  });

  it('tells apart projects that share an encoded name', async () => {
    const names = ['a_b', 'a-b', 'a-b-c', '商店', '仓库'];
    for (const name of names) session(folder(name), name);
    for (const name of names) assert.deepEqual(await titles(join(parent, name)), [name]);
  });

  it('includes subfolders, even deleted ones, but no nested repository or worktree', async () => {
    session(folder('shop/api'), 'sub');
    session(join(parent, 'shop', 'gone'), 'gone');
    folder('shop/vendor/.git');
    session(folder('shop/vendor/src'), 'repository');
    writeFileSync(join(folder('shop/tree'), '.git'), 'gitdir: elsewhere');
    session(join(parent, 'shop', 'tree'), 'worktree');
    assert.deepEqual(await titles(join(parent, 'shop')), ['gone', 'sub']);
  });

  it('follows a symbolic link on either side', async () => {
    const [root, link] = [folder('shop'), join(parent, 'link')];
    symlinkSync(root, link, 'junction');
    session(root, 'real');
    session(link, 'linked');
    for (const each of [root, link]) assert.deepEqual(await titles(each), ['linked', 'real']);
  });

  it('warns with the agent and version when the format has changed', async () => {
    const root = folder('shop');
    const renamed = new ClaudeTranscript(home, root).record({ type: 'utterance', version: '9.0.0' });
    const unheardOf = new ClaudeTranscript(home, root).raw({ kind: 'turn', version: '10.0.0' });
    const { sessions, warnings } = await findSessions({ root });
    assert.deepEqual(
      sessions.map(({ id }) => id),
      [renamed.id],
    );
    assert.match(warnings.join('\n'), /Claude Code 9\.0\.0 wrote 1 record .*\(utterance\).*No events/);
    assert.match(warnings.join('\n'), /Claude Code 10\.0\.0/);
    assert.equal((await identifySession(unheardOf.path)).agent, 'claude');
  });

  it('warns about new kinds of record among known ones, and only then', async () => {
    const log = session(folder('shop'), 'One');
    const warning = async () => {
      const { session, tally, events } = await readTranscript(log.path);
      return formatWarning(session, tally, events.length);
    };
    assert.equal(await warning(), undefined);
    log.assistant({ type: 'hologram' });
    assert.match((await warning()) ?? '', /Claude Code 2\.1\.358 .*assistant\/hologram.*The rest was read/);
  });

  it('says why a path is no Session', async () => {
    const file = (content: string) => (writeFileSync(join(parent, 'file'), content), join(parent, 'file'));
    await assert.rejects(identifySession(join(parent, 'none')), { code: 'missing-transcript' });
    await assert.rejects(identifySession(parent), /is a folder/);
    await assert.rejects(identifySession(file('')), /is empty/);
    await assert.rejects(identifySession(file('# Notes\n')), /no line that is a JSON object/);
    await assert.rejects(identifySession(file('{\n  "name": "shop"\n}\n')), /spread over several lines/);
    await assert.rejects(identifySession(session(parent, 'One').subagent('a1').prompt('Go').path), {
      code: 'subagent-transcript',
    });
  });
});
