import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build-cli.ts'],
    maxWorkers: '100%',
    setupFiles: ['test/support/home.ts'],
    // Generous, because a timeout only guards against a hang. Speed is measured by the benchmarks.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
