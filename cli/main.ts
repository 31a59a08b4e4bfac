// The launcher sets this so that an editor can act as Node. Commands that Cairn runs must not inherit it.
delete process.env['ELECTRON_RUN_AS_NODE'];

async function main(args: string[]): Promise<void> {
  (await import(/* webpackChunkName: "early" */ './early-repo')).openEarly(args);

  // A reader such as `head` may leave before the output ends.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

  // What runs on every turn goes without the parser, unless it has options.
  const [name, second, ...rest] = args.some((arg) => arg.startsWith('-')) ? [] : args;
  if (name === 'hook') return (await import(/* webpackChunkName: "hook" */ './hook')).handleHook(second, process.cwd());
  if (name === 'checkpoint' && second === 'create')
    return (await import(/* webpackChunkName: "checkpoint" */ './checkpoint-create')).create(rest);
  return (await import('./program')).runProgram(args);
}

void main(process.argv.slice(2));
