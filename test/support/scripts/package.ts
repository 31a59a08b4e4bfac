import { statSync } from 'node:fs';
import { build, packExtension, runScript, VSIX } from './project';

runScript(async () => {
  build();
  packExtension();
  console.log(`Packed ${VSIX} (${Math.round(statSync(VSIX).size / 1024)} kB).`);
  return 0;
});
