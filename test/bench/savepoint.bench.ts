import { cairnIn, setUp } from './commands';
import type { Benchmark } from './measure';
import { EDITED_FILES, editFiles, largeRepository } from './repository';

const FILES = 50_000;
const SAVE = [
  'save',
  '--goal=Rename the exported values',
  '--current-state=Twenty modules are done',
  '--next-action=Rename the values in the next package',
  '--project-status=not-run-justified',
  '--reason=The rename is half done',
  '--next-validation=npm test',
  '--assert-no-active-commands',
];

export default {
  title: `against \`checkpoint create\`, with ${EDITED_FILES} of 50,000 files changed`,
  *comparisons(env) {
    const folder = largeRepository(FILES, env);
    setUp(env);
    const cairn = cairnIn(folder);
    const before = () => editFiles(folder, FILES);
    const create = cairn('checkpoint', 'create');
    yield { name: 'save', subject: { ...cairn(...SAVE), before }, baseline: [create], target: 2 };
    yield { name: 'load', subject: cairn('load'), baseline: [create] };
  },
} satisfies Benchmark;
