// Runs first in the built command line, and decides how its chunks and Node's own modules load.
// Nothing in this folder imports core, which would have to load before it.
import { join } from 'node:path';
import { codeCacheFor } from './code-cache';

declare const __non_webpack_require__: NodeJS.Require;

/** Each takes up to a few milliseconds to load. Many runs import one and never call it, or only once Git is busy. */
const ON_FIRST_USE = /^node:(crypto|fs\/promises|querystring|stream\/consumers|zlib)$/;

function onFirstUse(load: () => object): object {
  let loaded: object | undefined;
  return new Proxy(
    {},
    {
      get: (_, key): unknown => Reflect.get((loaded ??= load()), key),
      ownKeys: () => Reflect.ownKeys((loaded ??= load())),
    },
  );
}

const self = __non_webpack_require__.cache[__filename];
if (self) {
  const load = self.require.bind(self) as (id: string) => object;
  const cache = codeCacheFor(__dirname, process.argv.slice(2));
  self.require = (id: string) => {
    if (cache && id.startsWith('./chunks/')) return cache.load(join(__dirname, id));
    return ON_FIRST_USE.test(id) ? onFirstUse(() => load(id)) : load(id);
  };
}
