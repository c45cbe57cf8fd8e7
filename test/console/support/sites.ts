import { TINY_SITE, writeYaml } from '../../adapters/ros/support/rig.ts';

const square = (x, y, side) => [
  [x, y],
  [x + side, y],
  [x + side, y + side],
  [x, y + side],
];

/** One carton in reach, and one behind the robot that needs an approval. */
export function smallSite(changes = {}) {
  return writeYaml('site.yaml', {
    ...TINY_SITE,
    cartons: [...TINY_SITE.cartons, { id: 'C-200', pose: [0.6, 1, 0], mass: 2 }],
    zones: [
      { id: 'charger', kind: 'keepout', polygon: square(6.5, 4.5, 1.5) },
      { id: 'cold-store', kind: 'approval', polygon: square(0, 0, 1.8) },
    ],
    policy: { ...TINY_SITE.policy, approval: { waitFor: 3600, validFor: 3600 } },
    ...changes,
  });
}

/** Room to drive straight ahead for longer than any test lasts, so that only the console can be what stops it. */
export function longFloor() {
  const bounds = [
    [0, 0],
    [400, 6],
  ];
  return writeYaml('site.yaml', { ...TINY_SITE, bounds, cartons: [] });
}
