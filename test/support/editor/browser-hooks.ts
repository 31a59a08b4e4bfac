import { closeEditor, closeWindow, currentWorkbench } from './open';

/** Mocha's root hooks for the browser suite. */
export const mochaHooks: Mocha.RootHookObject = {
  async afterEach(this: Mocha.Context) {
    if (this.currentTest?.state !== 'failed') return;
    try {
      console.log(
        `      Screenshot: ${await currentWorkbench()?.screenshot(`failed ${this.currentTest.fullTitle()}`)}`,
      );
    } catch (error) {
      // A hook that throws would end the run.
      console.log(`      No screenshot: ${error}`);
    }
    // Nobody knows what state it is in.
    await closeWindow();
  },
  afterAll: closeEditor,
};
