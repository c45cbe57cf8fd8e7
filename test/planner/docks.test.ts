import { expect, it } from 'vitest';
import { bayDocks } from '../../src/planning/built-in/docks.ts';
import { inSlices } from '../../src/planning/built-in/slices.ts';
import { Surroundings } from '../../src/planning/built-in/surroundings.ts';
import { assumedAt } from '../../src/state/assumed.ts';
import { ARM, CARRIED } from '../safety/support/own-arm.ts';
import { corners, OPERATOR, points, siteOf, stateOf } from '../safety/support/scene.ts';

it('prefers every bay dock that the robot can leave to one in which its carton would wall it in', async () => {
  const site = siteOf({
    bounds: points(0, 0, 8, 4.4),
    robot: { pose: [5, 2, 0] },
    bays: [{ id: 'B', pose: [5.4, 3.7, 0], size: [2.8, 0.8] }],
    cartons: [
      { id: 'A', pose: [4.24, 3.49, 0] },
      { id: 'B', pose: [4.7, 3.49, 0] },
      { id: 'C', pose: [6.61, 3.7, Math.PI / 2] },
    ],
  });
  const [robot] = site.robots;
  const ownArm = { ...ARM, area: corners(0, -0.18, 0.83, 0.18), reach: { ...ARM.reach, x: [0.6, 0.74] } };
  const state = stateOf(site, { load: CARRIED, abilities: { arm: false, ownArm } });
  const situation = { site, robot, state, identity: OPERATOR };
  const { docks } = await inSlices(bayDocks(situation, site.bays[0], CARRIED));

  const isTrap = ({ pose, slot }) => {
    const cartons = [...state.cartons, { ...state.cartons[0], id: 'L', pose: slot }];
    const after = { ...situation, state: assumedAt({ ...state, cartons, load: undefined }, robot, pose) };
    return new Surroundings(after).straightExit(pose, -1) === undefined;
  };
  const reachable = docks.filter(({ pose }) => new Surroundings(situation).straightExit(pose, -1) !== undefined);
  const penalties = (wanted) => reachable.filter((dock) => isTrap(dock) === wanted).map(({ penalty }) => penalty);
  expect([penalties(true).length, penalties(false).length]).not.toContain(0);
  expect(Math.min(...penalties(true))).toBeGreaterThan(Math.min(...penalties(false)) + 10);
});
