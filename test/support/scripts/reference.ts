import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { commandReference } from '../reference';
import { ROOT, runScript } from './project';

runScript(async () => {
  writeFileSync(path.join(ROOT, 'docs/commands.md'), await commandReference());
  return 0;
});
