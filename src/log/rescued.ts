import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../adapters/input-error.ts';
import { originOf, readCheckpoint, type TreeHead } from './checkpoint.ts';
import { readEntry } from './folder.ts';
import { homeFolder } from './home.ts';
import type { Scan } from './scan.ts';

/** In a rescued log, the path of the folder that it was rescued from. */
export const SOURCE_FILE = '.source';
const MAX_PATH_BYTES = 64 << 10;

export const rescuedFolder = (): string => join(homeFolder(), 'rescued');

/** What cannot be read says nothing of any log, and is passed over. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** A folder that was rolled back or emptied looks sound by itself, and going on from it could forget a stop. */
export function requireNothingRescued(dir: string, { chain, firstLeaf }: Scan): void {
  const origin = firstLeaf && originOf(firstLeaf);
  const isAhead = (path: string, head: TreeHead): boolean =>
    head.origin === origin
      ? head.size > chain.tree.size
      : attempt(() => readEntry(path, SOURCE_FILE, MAX_PATH_BYTES).toString()) === dir;
  const names = attempt(() => readdirSync(rescuedFolder())) ?? [];
  for (const path of names
    .sort()
    .reverse()
    .map((name) => join(rescuedFolder(), name))) {
    const head = attempt(() => readCheckpoint(path));
    if (!head || !isAhead(path, head)) continue;
    throw new InputError(
      `The log in ${dir} was changed while it was open. Its last records, with any stop among them, are in ${path}.\n` +
        `Continue that folder as the log or, to go on without them, move it out of ${rescuedFolder()}.`,
    );
  }
}
