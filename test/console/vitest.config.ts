import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/console/*.browser.ts'],
    globalSetup: ['test/support/build-cli.ts', 'test/console/support/build.ts'],
    setupFiles: ['test/support/home.ts'],
    // A browser and a robot in real time are enough for two cores.
    fileParallelism: false,
    // Every wait is for a condition, so these only guard against a hang.
    testTimeout: 600_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 180_000, interval: 100 } },
  },
});
