import { realpathSync } from 'node:fs';
import { folderName, inLogs, logNames } from './folders.ts';

/** Names one robot of one site file, or with `null` its fleet. Two files with the same site name are two sites. */
export function siteKey(file: string | undefined, site: string, robot: string | null): string {
  return folderName(site, JSON.stringify([file === undefined ? null : realpathSync(file), site, robot]));
}

/** The logs that `serve` keeps for a twin are numbered. This is the last, or with `fresh` the next. */
export async function twinLogFolder(key: string, fresh: boolean): Promise<string> {
  const prefix = `${key}.twin-`;
  const numbers = (await logNames()).map((name) => (name.startsWith(prefix) && Number(name.slice(prefix.length))) || 0);
  const last = numbers.reduce((a, b) => Math.max(a, b), 0);
  return inLogs(`${prefix}${fresh ? last + 1 : Math.max(last, 1)}`);
}
