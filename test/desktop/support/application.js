// Stands in for VS Code's executable and its command line. It has no window and no `vscode` module.
const { appendFileSync, existsSync, readdirSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');

module.exports = async ({ role, log, windowExit, refusesInstall }) => {
  const options = { 'install-extension': { type: 'string' } };
  const { values, positionals } = parseArgs({ options, strict: false });
  const read = (file, encoding) => (file && existsSync(file) ? readFileSync(file, encoding) : undefined);
  // The profile and the folder are deleted when the run ends, so what they hold is recorded now.
  const start = {
    role,
    options: values,
    folders: positionals,
    files: positionals.flatMap((folder) => readdirSync(folder)),
    env: process.env,
    settings: JSON.parse(read(path.join(values['user-data-dir'], 'User/settings.json'), 'utf8')),
    packed: read(values['install-extension'], 'latin1')?.match(/extension\/dist\/[\w-]+\.js/g),
  };
  appendFileSync(log, `${JSON.stringify(start)}\n`);

  if (role === 'commandLine') {
    if (refusesInstall) process.stderr.write('Not compatible with this version.\n');
    process.exit(refusesInstall ? 1 : 0);
  }
  if (windowExit !== undefined || !values.extensionTestsPath) process.exit(windowExit ?? 0);
  await require(values.extensionTestsPath)
    .run()
    .catch(() => process.exit(1));
};
