// The arrows of docs/architecture.md.

/** Each folder of src may import only those before it, types included. */
const LAYERS = 'log state evidence control planning runtime audit app lab server console cli'.split(' ');

const oneWay = LAYERS.map((folder, index) => ({
  name: `${folder}-imports-only-what-is-before-it`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^src/', pathNot: `^src/(${LAYERS.slice(0, index + 1).join('|')})/` },
}));

module.exports = {
  forbidden: [
    ...oneWay,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'safety-stands-alone',
      severity: 'error',
      from: { path: '^safety/' },
      to: { path: '^(sim|adapters|src)/' },
    },
    { name: 'safety-has-no-io', severity: 'error', from: { path: '^safety/' }, to: { dependencyTypes: ['core'] } },
    { name: 'sim-stands-alone', severity: 'error', from: { path: '^sim/' }, to: { path: '^(safety|adapters|src)/' } },
    { name: 'adapters-below-src', severity: 'error', from: { path: '^adapters/' }, to: { path: '^src/' } },
    {
      name: 'planner-blind-to-the-twin',
      severity: 'error',
      from: { path: '^src/(planning|state|evidence)/' },
      to: { path: '^(sim|adapters/twin)/' },
    },
    {
      name: 'only-an-executor-holds-a-link',
      comment: 'src/app wires them. The twin is hosted in src/runtime/twin, and the audit and the lab run their own.',
      severity: 'error',
      from: {
        path: '^src/(log|state|evidence|planning|runtime|server|console)/',
        pathNot: '^src/(runtime/twin|server/gate)/',
      },
      to: { path: '^(src/control/|adapters/ros/|adapters/(ports|twin)/link)' },
    },
    {
      name: 'the-gate-speaks-rosbridge-and-holds-no-link',
      comment: 'Its own socket to the robot carries only reads, and what the site names as harmless.',
      severity: 'error',
      from: { path: '^src/server/gate/' },
      to: {
        path: '^(src/control/|adapters/ros/|adapters/(ports|twin)/link)',
        pathNot:
          '^adapters/ros/(clock|profile|sense/transform|wire/(dialect|socket)|sim/(action-servers|client|graph|rosapi|site-topics|topics))\\.ts',
      },
    },
    {
      name: 'server-cannot-reach-the-twins-link',
      severity: 'error',
      from: { path: '^src/(server|console)/' },
      to: { path: '^src/runtime/twin/', pathNot: '^src/runtime/twin/controls' },
    },
    {
      name: 'only-the-control-thread-opens-a-ros-link',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/app/control-worker' },
      to: { path: '^adapters/ros/(connect|link)\\.ts', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'server-issues-no-permits',
      severity: 'error',
      from: { path: '^src/(planning|server|console)/' },
      to: { path: '^safety/authority' },
    },
    { name: 'no-tests-in-source', severity: 'error', from: { pathNot: '^test/' }, to: { path: '^test/' } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
