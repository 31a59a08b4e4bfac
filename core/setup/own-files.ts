import { join } from 'node:path';
import skill from '../../skills/cairn/SKILL.md';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import type { Part } from './model';
import { SLASH_COMMANDS, type SlashCommand } from './slash-commands';

// The stamp travels with the file, so a teammate's Cairn also knows whose it is and whether it was edited.
const STAMP = /^# Written by cairn setup \(([0-9a-f]{12})\)\..*\n/m;
const plain = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
const digest = (text: string) => shortHash(text, 12);

/** Adds the stamp as a comment of the front matter or the TOML, where no model reads it. */
const stamped = (text: string) =>
  text.replace(/^(---\n)?/, `$1# Written by cairn setup (${digest(text)}). Once edited, it is left alone.\n`);

function isOurs(text: string): boolean {
  const stamp = STAMP.exec(plain(text));
  if (!stamp) return false;
  if (stamp[1] === digest(plain(text).replace(STAMP, ''))) return true;
  throw new CairnError('edited', 'It was edited after set-up wrote it. Delete it if you no longer want your version.');
}

const ownFile = (path: string, content: string, rivals: string[] = []): Part => ({
  path,
  rivals,
  add(text) {
    if (text !== null && !isOurs(text)) throw new CairnError('foreign', "It is not Cairn's.");
    return text !== null && plain(text) === stamped(content) ? text : stamped(content);
  },
  remove: (text) => (isOurs(text) ? null : text),
});

const skillPath = (folder: string, name: string) => join(folder, 'skills', name, 'SKILL.md');

export const skillPart = (folder: string): Part => ownFile(skillPath(folder, 'cairn'), plain(skill));

const markdown = ({ description, hint, prompt }: SlashCommand, keys: string[], args: string) =>
  [
    '---',
    ...keys,
    `description: ${JSON.stringify(description)}`,
    `argument-hint: ${JSON.stringify(hint)}`,
    'disable-model-invocation: true',
    '---',
    '',
    `${prompt(args)}\n`,
  ].join('\n');

const commandPath = (folder: string, name: string, extension: string) =>
  join(folder, 'commands', ...name.split(':')) + extension;

export const claudeCommands = (folder: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, command]) =>
    ownFile(commandPath(folder, name, '.md'), markdown(command, [], '$ARGUMENTS'), [skillPath(folder, name)]),
  );

export const geminiCommands = (folder: string): Part[] =>
  Object.entries(SLASH_COMMANDS).map(([name, { description, prompt }]) =>
    ownFile(
      commandPath(folder, name, '.toml'),
      `description = ${JSON.stringify(description)}\nprompt = '''\n${prompt('{{args}}')}\n'''\n`,
    ),
  );

/** Copilot's slash commands are skills, and a skill's name cannot hold a colon. */
export const copilotCommands = (folder: string, otherFolders: string[]): Part[] => [
  ownFile(
    skillPath(folder, 'savepoint'),
    markdown(SLASH_COMMANDS.savepoint, ['name: savepoint'], 'whatever the user typed after the command'),
    otherFolders.map((other) => skillPath(other, 'savepoint')),
  ),
];
