import fc from 'fast-check';
import { parse as parseJson } from 'jsonc-parser';
import assert from 'node:assert/strict';
import { parse as parseToml } from 'smol-toml';
import { claude, copilot } from '../../../core/agents/list';
import { hookCommand } from '../../../core/setup/invocations';
import { hooksPart, mcpPart, tomlMcpPart } from '../../../core/setup/parts';

const hooks = hooksPart('settings.json', claude.setup.hooks);
const toml = tomlMcpPart('config.toml');

function roundTrip(part, original) {
  const empties = {};
  const added = part.add(original, empties);
  assert.equal(part.add(added, empties), added);
  assert.equal(part.remove(added, empties), original);
  return added;
}

describe('editing JSON settings', () => {
  it('gives back the same text, however it was spaced or commented', () => {
    const theirs = '{ "hooks" : [ { "command" : "say" } ] }';
    const shapes = [
      '{ }',
      '{ "model" : "x" }',
      '{ "hooks" : { } , "mcpServers" : { } }',
      '{ "hooks" : { "Stop" : [ ] } }',
      `{ "hooks" : { "Stop" : [ ${theirs} ] , "Other" : [ ] } , "mcpServers" : { "a" : { } } , "n" : 1.50 }`,
    ];
    const gap = fc.constantFrom('', ' ', '\n', '\n\t', '  \n\n', '\r\n  ', ' // a, b \n', ' /* }, // */ ');
    const gaps = fc.array(gap, { minLength: 50, maxLength: 50 });
    const check = (shape, between, bom, part) => {
      const rest = [...between];
      const added = roundTrip(part, bom + ` ${shape} `.replaceAll(' ', () => rest.pop()));
      if (part === hooks) assert.deepEqual(hooks.inspect(added).missing, []);
    };
    const parts = fc.constantFrom(
      hooks,
      mcpPart('settings.json'),
      mcpPart('settings.json', { key: 'mcp', commandList: true }),
    );
    fc.assert(fc.property(fc.constantFrom(...shapes), gaps, fc.constantFrom('', '\uFEFF'), parts, check), {
      numRuns: 500,
    });
  });

  it('gives back an empty file, or none', () => {
    for (const original of [null, '', '\n', '\uFEFF']) roundTrip(hooks, original);
    for (const original of [null, '', '{}']) roundTrip(hooksPart('cairn.json', copilot.setup.hooks), original);
  });

  it("follows the file's indentation and line endings, and leaves a comment on its line", () => {
    const added = roundTrip(mcpPart('settings.json'), '{\r\n\t"model": "x" // the fast one\r\n}\r\n');
    assert.ok(added.startsWith('{\r\n\t"model": "x", // the fast one\r\n\t"mcpServers": {\r\n\t\t"cairn": {\r\n'));
    assert.doesNotMatch(added, /[^\r]\n/);
  });

  it('keeps what the user added since, even inside the same group', () => {
    const settings = JSON.parse(hooks.add(null, {}));
    settings.hooks.Stop[0].hooks.push({ command: 'say done' });
    settings.hooks.SessionEnd.push({ hooks: [{ command: `${hookCommand('end').shell}; say bye` }] });
    assert.deepEqual(parseJson(hooks.remove(JSON.stringify(settings, null, 2), {})), {
      hooks: { Stop: [{ hooks: [{ command: 'say done' }] }], SessionEnd: [settings.hooks.SessionEnd[1]] },
    });
  });

  it('names what is wrong with a file', () => {
    assert.throws(() => hooks.add('{\n"a": 1,\n}', {}), /not valid JSON \(line 3: a comma before/);
    assert.throws(() => hooks.add('[]', {}), /not hold a JSON object/);
    assert.throws(() => hooks.add('{"hooks": []}', {}), /"hooks" is not an object/);
    assert.throws(() => hooks.add('{"hooks": {"Stop": "x"}}', {}), /"hooks.Stop" is not a list/);
    assert.throws(() => hooks.add('{"hooks": {}, "hooks": {}}', {}), /"hooks" twice/);
    assert.throws(() => mcpPart('a').add('{"mcpServers": {"cairn": {"command": "x"}}}', {}), { code: 'foreign' });
  });
});

describe("editing Codex's config.toml", () => {
  it('adds the server once and gives back the same text', () => {
    const originals = [
      null,
      '',
      '\n',
      'a = 1',
      'a = 1\n\n',
      '\uFEFFa = 1\r\n',
      '[mcp_servers.x]\ncommand = "x"\n# end',
    ];
    for (const original of originals) {
      const { cairn } = parseToml(roundTrip(toml, original).replace('\uFEFF', '')).mcp_servers;
      assert.ok(cairn.env_vars.includes('CODEX_HOME'));
    }
  });

  it('keeps the tables that Codex added since, and drops those of our server', () => {
    const later = '\n# mine\n[projects."/a"]\ntrust_level = "trusted"\n';
    const approval = '\n[mcp_servers.cairn.tools.save]\napproval_mode = "approve"\n';
    assert.equal(toml.remove(toml.add('a = 1\n', {}) + approval + later, {}), `a = 1\n${later}`);
  });

  it('refuses a file that is malformed, or that a new table would break', () => {
    assert.throws(() => toml.add('a = 1\nb = \n', {}), /not valid TOML \(line 2\)/);
    assert.throws(() => toml.add('mcp_servers = { x = { command = "x" } }\n', {}), { code: 'unsupported' });
    assert.throws(() => toml.add('[mcp_servers.cairn]\ncommand = "x"\n', {}), { code: 'foreign' });
  });
});
