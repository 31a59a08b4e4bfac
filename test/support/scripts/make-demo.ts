import { createDemo } from '../demo';
import { runScript } from './project';

runScript(async () => {
  const folder = process.argv[2];
  if (!folder) throw new Error('Usage: make-demo.ts DIR');
  await createDemo(folder);
  return 0;
});
