import { defineConfig } from 'vitest/config';

// The unit tests of safety/ alone. They must cover it and kill its mutants without the slow property tests.
export default defineConfig({
  test: {
    include: ['test/safety/**/*.test.ts'],
    exclude: ['test/safety/property/**'],
    isolate: false,
    maxWorkers: 1,
    testTimeout: 180_000,
    coverage: {
      include: ['safety/**'],
      exclude: ['test/**'],
      reporter: [['text', { skipFull: true }]],
      thresholds: { 100: true },
    },
  },
});
