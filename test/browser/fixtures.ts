import { cpSync } from 'node:fs';
import { createDemo } from '../support/demo';
import { tempFolder } from '../support/environment';
import { TestRepo } from '../support/repo';

/** A repository that a test may change, for far less work than building it again. */
export function copyOf({ root }: TestRepo) {
  const copy = new TestRepo(tempFolder('copy'));
  cpSync(root, copy.root, { recursive: true, preserveTimestamps: true });
  return copy;
}

let demo: Promise<TestRepo> | undefined;

/** For tests that change nothing in it. */
export const sharedDemo = () => (demo ??= createDemo(tempFolder('demo')));

export async function ownDemo() {
  const shop = copyOf(await sharedDemo());
  shop.git('remote', 'set-url', 'origin', shop.path('.git/origin.git'));
  return shop;
}
