import { buildSync } from 'esbuild';
import { packagedFile } from '../../../../adapters/package.ts';

const entryPoints = [packagedFile('src/audit/report/player/main.ts')];

/** The report's player as one script. The build puts the result in this module's place, so users need no esbuild. */
export const SCRIPT: string = buildSync({ entryPoints, bundle: true, minify: true, format: 'esm', write: false })
  .outputFiles.map(({ text }) => text)
  .join('');
