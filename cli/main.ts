import { openEarly } from './early-repo';

const args = process.argv.slice(2);
openEarly(args);
void import('./program').then(({ runProgram }) => runProgram(args));

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
