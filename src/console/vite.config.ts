import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  logLevel: 'warn',
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    modulePreload: false,
    // The bundle holds other people's code, whose notices must travel with it.
    license: { fileName: 'licenses.md' },
  },
});
