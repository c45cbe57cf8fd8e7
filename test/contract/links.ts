import { during, KINDS, makeTwin, startLink } from '../adapters/ros/support/rig.ts';

/** Every implementation of RobotLink. `twin` holds the physical truth, and `idle` lets the world run on. */
export const LINKS = [
  {
    name: 'the twin',
    keepsCaps: true,
    async open(site) {
      const { twin, loaded } = makeTwin(site);
      return { link: twin, twin, loaded, idle: (seconds) => during(twin, seconds) };
    },
  },
  ...KINDS.map(({ version, guard }) => ({
    name: `ROS ${version} ${guard ? 'with' : 'without'} the guard`,
    keepsCaps: guard,
    async open(site) {
      const rig = await startLink({ version, guard, site });
      return { ...rig, idle: (seconds) => rig.clock.advance(seconds) };
    },
  })),
];
