import { closeEditor, currentWorkbench } from './open';

/** Mocha's root hooks for the browser suite. */
export const mochaHooks: Mocha.RootHookObject = {
  async afterEach(this: Mocha.Context) {
    if (this.currentTest?.state !== 'failed') return;
    const file = await currentWorkbench()?.screenshot(`failed ${this.currentTest.fullTitle()}`);
    if (file) console.log(`      Screenshot: ${file}`);
  },
  afterAll: closeEditor,
};
