import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import manifest from '../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** A file that ships with the package. It is found alike from the source and from the bundle. */
export function packagedFile(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, ...parts);
}

/** The entry points of tsdown.config.ts that run as processes, with their sources. */
const ENTRIES = { auditor: 'src/server/auditor/process.ts', 'stock-reader': 'adapters/files/stock-reader.ts' } as const;

/** What Node must be given to run one of them, built or from the sources as this module is. */
export function entryArguments(name: keyof typeof ENTRIES): string[] {
  if (!import.meta.url.endsWith('.ts')) return [fileURLToPath(new URL(`${name}.js`, import.meta.url))];
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  return ['--import', tsx, packagedFile(ENTRIES[name])];
}
