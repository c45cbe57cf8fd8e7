import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    'stock-reader': 'adapters/files/stock-reader.ts',
    auditor: 'src/server/auditor/process.ts',
    'audit-worker': 'src/audit/worker.ts',
    'control-worker': 'src/app/control-worker.ts',
    'advisor-worker': 'src/server/advisor/worker.ts',
    'editor-worker': 'src/server/editor/worker.ts',
  },
  platform: 'node',
  target: 'node20',
  // package.json names .js and .d.ts files, not .mjs.
  fixedExtension: false,
  dts: true,
  // Only its own files: Vite builds dist/console.
  clean: ['dist/*.*'],
});
