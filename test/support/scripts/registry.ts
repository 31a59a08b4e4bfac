import { execSync } from 'node:child_process';

const NETWORK = /^(https?_proxy|no_proxy|node_extra_ca_certs)$/i;

/** What npm needs to reach the developer's registry and cache from a temporary HOME. */
export function registryVariables(): NodeJS.ProcessEnv {
  const setting = (key: string) => execSync(`npm config get ${key}`, { encoding: 'utf8' }).trim();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
    npm_config_registry: setting('registry'),
    npm_config_cache: setting('cache'),
  };
}
