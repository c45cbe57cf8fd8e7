import { existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../input-error.ts';
import { fileError } from './bytes.ts';

export interface NewFile {
  path: string;
  content: string | Uint8Array;
}

export interface Overwriting {
  /** Replace files that exist. */
  force?: boolean;
  /** What was read, and so is never replaced, by what it is. */
  inputs?: Record<string, string | undefined>;
}

export function refuseToOverwrite(paths: string[], { force = false, inputs = {} }: Overwriting): void {
  for (const [index, path] of paths.entries()) {
    if (paths.slice(0, index).some((earlier) => resolve(earlier) === resolve(path))) {
      throw new InputError(`${path}: would be written twice. Give each file a name of its own.`);
    }
    if (!existsSync(path)) continue;
    for (const [what, input] of Object.entries(inputs)) {
      if (input === undefined || !existsSync(input) || realpathSync(input) !== realpathSync(path)) continue;
      throw new InputError(`${path}: is the ${what} itself. Give the site another name.`);
    }
    if (!force) throw new InputError(`${path}: exists already. Give another name, or --force to replace it.`);
    if (lstatSync(path).isDirectory()) throw fileError(path, { code: 'EISDIR' });
  }
}

/** Writes none of them if one is in the way. */
export function writeNewFiles(files: NewFile[], overwriting: Overwriting): void {
  refuseToOverwrite(
    files.map(({ path }) => path),
    overwriting,
  );
  for (const { path, content } of files) {
    try {
      if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { flag: overwriting.force ? 'w' : 'wx' });
    } catch (error) {
      throw fileError(path, error);
    }
  }
}
