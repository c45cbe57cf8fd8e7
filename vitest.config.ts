import { configDefaults, defineConfig } from 'vitest/config';

/** Suites that sweep many cases, drive a robot in real time or start many processes. `npm run test:slow` runs them. */
const SLOW = [
  'test/adapters/files/{fuzz,limits,workbook}.test.ts',
  'test/adapters/ros/{doctor-arm,field-reports,first-move,halt,init,lost-link,navigation,own-arm}.test.ts',
  'test/audit/tamper.test.ts',
  'test/campaign/*.test.ts',
  'test/cli/{connect,mcp,run-model,run-orders,serve}.test.ts',
  'test/contract/{link,robot}.test.ts',
  'test/control/stack.test.ts',
  'test/experience/{braking,places,trust}.test.ts',
  'test/experiment/twin.test.ts',
  'test/fleet/processes.test.ts',
  'test/grounding/{cartons,faults}.test.ts',
  'test/{log,loop}/crash.test.ts',
  'test/loop/in-motion.test.ts',
  'test/mcp/server.test.ts',
  'test/orders/{histories,lists,resume,shift,sim}.test.ts',
  'test/planner/{route,stops}.test.ts',
  'test/report/html.test.ts',
  'test/senses/{laser-logs,real-robots,ros,twin}.test.ts',
  'test/server/{allowance,chaos,gate,log-fault,orders,shifts,stream}.test.ts',
  'test/state/snapshot.test.ts',
];

const shared = {
  setupFiles: ['test/support/home.ts'],
  // Generous, because a timeout only guards against a hang. Speed is measured by the benchmarks.
  testTimeout: 180_000,
  hookTimeout: 180_000,
};

export default defineConfig({
  test: {
    globalSetup: ['test/support/build-cli.ts'],
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...shared,
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...SLOW],
        },
      },
      { test: { ...shared, name: 'slow', include: SLOW } },
    ],
  },
});
