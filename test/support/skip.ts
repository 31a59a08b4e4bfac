/** Skips a test, or from `before` a suite, and adds the reason to its title. */
export function skipBecause(context: Mocha.Context, reason: string): never {
  const skipped = context.test.type === 'test' ? context.test : context.test.parent;
  skipped.title += ` (skipped: ${reason})`;
  return context.skip();
}

export function skipOnWindows(context: Mocha.Context, reason: string) {
  if (process.platform === 'win32') skipBecause(context, reason);
}
