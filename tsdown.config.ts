import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineConfig } from 'tsdown';
import { tsImport } from 'tsx/esm/api';

const PLAYER = join(import.meta.dirname, 'src/audit/report/html/script.ts');

/** The report's script is bundled now, and ships as text. */
const bundledPlayer = {
  name: 'bundled-player',
  async load(id: string): Promise<string | undefined> {
    if (id !== PLAYER) return undefined;
    const { SCRIPT } = await tsImport(pathToFileURL(PLAYER).href, import.meta.url);
    return `export const SCRIPT: string = ${JSON.stringify(SCRIPT)};`;
  },
};

export default defineConfig({
  entry: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    'stock-reader': 'adapters/files/stock-reader.ts',
    auditor: 'src/server/auditor/process.ts',
    'audit-worker': 'src/audit/worker.ts',
    'control-worker': 'src/app/control-worker.ts',
    'advisor-worker': 'src/server/advisor/worker.ts',
    'resimulate-worker': 'src/audit/resimulate-worker.ts',
    'editor-worker': 'src/server/editor/worker.ts',
  },
  plugins: [bundledPlayer],
  platform: 'node',
  target: 'node20',
  // package.json names .js and .d.ts files, not .mjs.
  fixedExtension: false,
  dts: true,
  // Only its own files: Vite builds dist/console.
  clean: ['dist/*.*'],
});
