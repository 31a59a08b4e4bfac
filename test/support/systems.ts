import type { System } from '../../core/platform/system';

export const windows = (env: NodeJS.ProcessEnv = {}, home = 'C:\\Users\\ada'): System => ({
  platform: 'win32',
  env,
  home,
});

export const linux: System = { platform: 'linux', env: {}, home: '/home/ada' };
