import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const root = path.join(__dirname, '..', '..');
const read = (...parts) => readFileSync(path.join(root, ...parts), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const { contributes } = JSON.parse(read('package.json'));
const declared = contributes.commands.map(({ command }) => command);
const views = contributes.views.cairn.map(({ id }) => id);
// The tables import `vscode`, which exists only inside the editor, so they are read as text.
const sources = readdirSync(path.join(root, 'extension'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: read('extension', file) }));

describe('the manifest', () => {
  it('declares exactly the commands that have a handler, once each', () => {
    const handled = sources
      .filter(({ file }) => file === 'commands.ts')
      .flatMap(({ text }) => found(text, /^ {2}'(cairn\.[\w.]+)':/gm));
    assert.deepEqual(handled.toSorted(), declared.toSorted());
  });

  it('uses only declared commands in menus and welcome content', () => {
    const used = [
      ...Object.values(contributes.menus).flatMap((items) => items.flatMap(({ command }) => command ?? [])),
      ...contributes.viewsWelcome.flatMap(({ contents }) => found(contents, /command:(cairn\.[\w.]+)/g)),
    ];
    assert.deepEqual(
      used.filter((command) => !declared.includes(command)),
      [],
    );
  });

  it('declares every command and view that the code names', () => {
    const contextKeys = ['cairn.state', 'cairn.agents.connected'];
    const known = [...declared, ...views, ...views.map((id) => `${id}.focus`), ...contextKeys];
    const named = sources.flatMap(({ text }) => found(text, /(?:command: |id: |, )'(cairn\.[\w.]+)'/g));
    assert.ok(named.includes('cairn.showLog'));
    assert.deepEqual(
      named.filter((id) => !known.includes(id)),
      [],
    );
  });

  it("offers in the graph's menu what the Points view offers, on the same conditions", () => {
    const offered = (menu, place) =>
      contributes.menus[menu]
        .filter(({ when, group }) => when.startsWith(`${place} && viewItem`) && !group.startsWith('inline'))
        .filter(({ command, when }) => command !== 'cairn.showGraph' && !/== (nextSession|note)$/.test(when))
        .map(({ command, when, group }) => `${command} ${group} ${when.slice(place.length)}`)
        .sort();
    const inView = offered('view/item/context', 'view == cairn.points');
    assert.notEqual(inView.length, 0);
    assert.deepEqual(offered('webview/context', 'webviewId == cairn.graph'), inView);
  });

  it('has every command in the manual', () => {
    const manual = read('docs', 'editor.md');
    assert.deepEqual(
      contributes.commands.filter(({ title }) => !manual.includes(title)),
      [],
    );
  });

  it('names only media that exist', () => {
    const media = found(read('package.json'), /"(media\/[^"]+)"/g);
    assert.notEqual(media.length, 0);
    assert.deepEqual(
      media.filter((file) => !existsSync(path.join(root, file))),
      [],
    );
  });
});
