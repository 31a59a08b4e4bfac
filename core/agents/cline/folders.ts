import { join, resolve } from 'node:path';
import { homeFolder } from '../profile';

const movedBy = (variable: string, usual: () => string) => (): string =>
  resolve(process.env[variable]?.trim() || usual());

export const userFolder = homeFolder('CLINE_DIR', '.cline');
export const dataFolder = movedBy('CLINE_DATA_DIR', () => join(userFolder(), 'data'));
export const sessionsFolder = movedBy('CLINE_SESSION_DATA_DIR', () => join(dataFolder(), 'sessions'));
export const mcpSettings = movedBy('CLINE_MCP_SETTINGS_PATH', () =>
  join(dataFolder(), 'settings', 'cline_mcp_settings.json'),
);

export const messagesFile = (id: string): string => join(sessionsFolder(), id, `${id}.messages.json`);
