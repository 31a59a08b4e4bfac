/** What the editor has in place of a command line. Commands that are not here are still worth typing in a terminal. */
const COUNTERPARTS: Record<string, string> = {
  'cairn save': 'Create Savepoint',
  'cairn load': 'Load Savepoint',
  'cairn undo': 'Undo Last Restore',
  'cairn checkpoint create': 'Create Checkpoint',
  'cairn checkpoint list': 'the Checkpoints view',
  'cairn stash': 'Save Session',
  'cairn sessions': 'the Points view',
  'cairn milestone init': 'Choose Milestone Mode',
  'cairn milestone commit': 'Commit Milestone',
  'cairn milestone list': 'the Milestones view',
  'cairn fetch': 'Fetch Points',
  'cairn push --with-files': 'Push Branch with Files',
  'cairn resume': 'Continue from Points',
  'cairn hooks install': 'Install Git Hooks',
  'cairn rewind': 'Rewind to Here',
  'cairn setup': 'Connect Agents',
  'cairn branch': 'the Points view',
  'cairn log --all': 'the Points view',
};

/** A flag on its own, or the shell's folder, means nothing to someone who typed no command. */
const needsCommandLine = (advice: string): boolean =>
  /(^|\s)--[a-z]|the current folder/.test(advice.replace(/`[^`]*`/g, ''));

/** Core words its hints for the command line. This names the editor's commands, and drops advice that has no use here. */
export function editorHint(hint: string): string {
  return hint
    .replace(
      /`(cairn [^`]+)`/g,
      (quoted, command: string) =>
        COUNTERPARTS[command.replace(/^(cairn setup|cairn milestone init|cairn rewind) .*/, '$1')] ?? quoted,
    )
    .replace(/(the \w+ view) and \1/g, '$1')
    .split(/(?<=\.) (?=[A-Z`])/)
    .flatMap((sentence) => {
      const ways = sentence.replace(/\.$/, '').split(', or ');
      if (!ways.some(needsCommandLine)) return sentence;
      const usable = ways.filter((way) => !needsCommandLine(way)).join(', or ');
      return usable ? `${usable.charAt(0).toUpperCase()}${usable.slice(1)}.` : [];
    })
    .join(' ');
}
