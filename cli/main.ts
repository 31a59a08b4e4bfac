import { openEarly } from './early-repo';

// The launcher sets this so that an editor can act as Node. Commands that Cairn runs must not inherit it.
delete process.env['ELECTRON_RUN_AS_NODE'];

const args = process.argv.slice(2);
openEarly(args);
void import('./program').then(({ runProgram }) => runProgram(args));

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
