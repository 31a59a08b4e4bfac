import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { PLUGIN_FOLDERS, pluginFiles } from '../../../scripts/plugins';
import { ROOT } from '../../../scripts/project';
import { tempFolder } from '../../support/environment';

describe("the agents' plugins", () => {
  it('are what set-up writes (`npm run reference` writes them)', () => {
    const names = PLUGIN_FOLDERS.flatMap((folder) =>
      readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((name) =>
        [folder, ...name.split(path.sep)].join('/'),
      ),
    ).filter((name) => statSync(path.join(ROOT, name)).isFile());
    const committed = [...names, 'gemini-extension.json'].map((name) => [
      name,
      readFileSync(path.join(ROOT, name), 'utf8'),
    ]);
    assert.deepEqual(Object.fromEntries(committed), pluginFiles());
  });

  for (const file of ['hooks/hooks.json', 'plugins/claude/hooks/hooks.json']) {
    it(`say how to get Cairn at the start, and nothing later: ${file}`, function () {
      if (process.platform === 'win32') return this.skip();
      const env = { HOME: tempFolder('home'), PATH: tempFolder('bin') };
      for (const [event, groups] of Object.entries(JSON.parse(pluginFiles()[file]).hooks)) {
        const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', groups[0].hooks[0].command], {
          env,
          encoding: 'utf8',
        });
        assert.deepEqual([status, stderr], [0, '']);
        if (event === 'SessionStart') assert.match(JSON.parse(stdout).systemMessage, /not installed.*npm install/);
        else assert.equal(stdout, '');
      }
    });
  }
});
