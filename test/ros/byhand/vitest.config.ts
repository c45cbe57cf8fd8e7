import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/ros/byhand/*.ros.ts'],
    setupFiles: ['test/support/home.ts'],
    // There is one robot.
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 60_000,
  },
});
