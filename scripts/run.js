// `node scripts/run.js TASK` installs the dependencies if need be, then runs a task of tasks.ts. So every npm script
// works on a fresh clone. Plain JavaScript: nothing is installed yet.
const { spawnSync } = require('node:child_process');
const { lstatSync } = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..');
const stat = (file) => lstatSync(path.join(root, file), { throwIfNoEntry: false });

// For a global install from a git URL, npm links to its temporary clone, then deletes the clone and reports success.
const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: preparingClone } = process.env;
if (preparingClone && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  process.stderr.write('npm would leave a broken `cairn` command. Run the same command again with --install-links.\n');
  process.exit(1);
}

// A linked node_modules belongs to another checkout, and `npm ci` would empty it.
const linked = stat('node_modules')?.isSymbolicLink();
const installedAt = stat('node_modules/.package-lock.json')?.mtimeMs ?? 0;

if (!linked && installedAt < stat('package-lock.json').mtimeMs) {
  process.stderr.write('Installing dependencies…\n');
  // No dependency needs its install script, and ours would build a second time. The other flags undo what an
  // enclosing `npm install --global` or `npm pack --dry-run` passes down.
  const command = 'npm ci --ignore-scripts --include=dev --global=false --dry-run=false --no-audit --no-fund';
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const [task, ...args] = process.argv.slice(2);
if (task) {
  require('./typescript');
  require('./tasks').runTask(task, args);
}
