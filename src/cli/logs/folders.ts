import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, explained } from '../../log/errors.ts';
import { homeFolder } from '../../log/home.ts';
import { sha256 } from '../../log/merkle.ts';

export const inLogs = (...names: string[]): string => join(homeFolder(), 'logs', ...names);

/** A name that a person can tell from others, and that differs wherever `identity` does. */
export function folderName(label: string, identity: string): string {
  return `${label.replace(/[^\w.-]/g, '_').slice(0, 80)}-${sha256(Buffer.from(identity)).slice(0, 8)}`;
}

export function logNames(): Promise<string[]> {
  return readdir(inLogs()).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return [];
    throw explained(error, `Cannot read ${inLogs()}`);
  });
}
