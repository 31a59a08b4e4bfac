import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createProgram } from '../../cli/program';
import { PROFILES } from '../../core/agents/profiles';
import { commandReference } from '../../scripts/reference';
import { ROOT } from '../../scripts/project';

const read = (name) => readFileSync(path.join(ROOT, name), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => path.posix.join(folder, ...name.split(path.sep)));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const PAGES = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];

describe('the manual', () => {
  it("has the command reference that the program's help gives (`npm run reference` writes it)", async () => {
    assert.equal(read('docs/commands.md'), await commandReference());
  });

  it('lists exactly the settings that core reads', () => {
    const source = filesIn('core', '.ts').map(read).join('\n');
    const used = matches(source, /'(cairn\.[a-z]+[A-Z]\w*)'/g);
    assert.deepEqual(new Set(matches(read('docs/settings.md'), /^\| `(cairn\.\w+)`/gm)), new Set(used));
  });

  it("says what each agent cannot give, in its profile's words", () => {
    const [table] = matches(read('docs/agents.md'), /^#+ What each agent cannot give\n[^|]*((?:\|.*\n)+)/gm);
    const rows = matches(table, /^\|(.*)\|$/gm)
      .slice(2)
      .map((row) => row.split('|').map((cell) => cell.trim()));
    const lacking = PROFILES.filter(({ lacks = [] }) => lacks.length > 0);
    assert.deepEqual(rows.map(([label]) => label).sort(), lacking.map(({ label }) => label).sort());
    for (const { label, lacks } of lacking) {
      const [, cell] = rows.find(([first]) => first === label);
      const rest = lacks.reduce(
        (text, phrase) => text.replace(phrase.replaceAll('`', ''), '#'),
        cell.replaceAll('`', ''),
      );
      assert.equal(rest.replace(/[,; ]+(?:or )?/g, ''), '#'.repeat(lacks.length), label);
    }
  });

  it('shows only commands and flags that exist', async () => {
    const program = await createProgram();
    for (const page of [...PAGES, ...filesIn('skills', '.md')].filter((name) => name !== 'docs/commands.md')) {
      for (const line of matches(read(page), /(?:^|`|&& )cairn ([a-z][^`#&\n]*)/gm)) {
        const words = line
          .split(' -- ')[0]
          .replace(/"[^"]*"/g, '')
          .trim()
          .split(/ +/);
        const find = (parent, name) => parent?.commands.find((child) => child.name() === name);
        const command = find(find(program, words[0]), words[1]) ?? find(program, words[0]);
        assert.ok(command, `${page}: cairn ${line}`);
        const known = [...program.options, ...command.options].map(({ long }) => long);
        for (const flag of matches(words.join(' '), /(--[a-z-]+)/g))
          assert.ok([...known, '--help'].includes(flag), `${page}: cairn ${line}`);
      }
    }
  });

  it('names only source files that exist, and the folders of core in the order that ESLint holds', () => {
    const page = read('docs/architecture.md');
    for (const file of matches(page, /`((?:core|cli|extension|language-server|webview-ui)\/[\w./-]*)`/g))
      assert.ok(existsSync(path.join(ROOT, file)), file);
    const folders = matches(page, /^\| `core\/(\w+)\/`/gm);
    assert.deepEqual(folders, matches(matches(read('eslint.config.js'), /LAYERS = \[([^\]]*)/g)[0], /'(\w+)'/g));
    assert.deepEqual(folders.toSorted(), readdirSync(path.join(ROOT, 'core')).sort());
  });

  it('has no broken link, and no page that the README leaves out', () => {
    const anchorOf = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    for (const page of PAGES) {
      for (const link of matches(read(page), /\]\((?!https?:)([^)\s]+)\)/g)) {
        const [file, anchor] = link.split('#');
        const target = file ? path.posix.join(path.posix.dirname(page), file) : page;
        assert.ok(existsSync(path.join(ROOT, target)), `${page}: ${link}`);
        if (anchor)
          assert.ok(
            matches(read(target), /^#+ (.*)/gm)
              .map(anchorOf)
              .includes(anchor),
            `${page}: ${link}`,
          );
      }
    }
    assert.deepEqual(
      filesIn('docs', '.md').filter((page) => !read('README.md').includes(`(${page})`)),
      [],
    );
  });
});
