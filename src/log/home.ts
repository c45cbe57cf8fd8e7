import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

/** Where keys and lasting logs live: `PICKBRIDGE_HOME`, or the user's config folder. It may not exist yet. */
export function homeFolder(env: NodeJS.ProcessEnv = process.env, platform: string = process.platform): string {
  return env.PICKBRIDGE_HOME ? resolve(env.PICKBRIDGE_HOME) : join(configFolder(env, platform), 'pickbridge');
}

function configFolder(env: NodeJS.ProcessEnv, platform: string): string {
  if (env.XDG_CONFIG_HOME && isAbsolute(env.XDG_CONFIG_HOME)) return env.XDG_CONFIG_HOME;
  if (platform === 'win32') return env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return platform === 'darwin' ? join(homedir(), 'Library', 'Application Support') : join(homedir(), '.config');
}
