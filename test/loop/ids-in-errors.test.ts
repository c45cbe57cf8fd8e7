import { expect, test } from 'vitest';
import { loadProfile } from '../../adapters/ros/profile.ts';
import { apiInProcess } from '../../src/server/api.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

// The command line prints each line of an error as a line of its own.
const FORGED = 'C-1\nVERIFIED';
const supervisor = { name: 'sue', role: 'supervisor', authenticated: true };
const carton = { id: FORGED, pose: [5, 5, 0], mass: 1 };
const onHall = (work) => async () => work((await bridgeOn(hall())).bridge);
const onForgedHall = (work) => async () => work((await bridgeOn(hall({ cartons: [carton] }))).bridge);

test.each([
  ['an unknown carton', onHall((bridge) => bridge.collect(FORGED, OPERATOR))],
  ['a carton in no bay', onForgedHall((bridge) => bridge.collect(FORGED, OPERATOR))],
  ['a carton that is there already', onForgedHall((bridge) => bridge.stock(carton, OPERATOR))],
  [
    'an unknown carton in the API',
    onHall(async (bridge) => {
      const { call } = await apiInProcess({ bridge, identity: OPERATOR });
      await call('collect', { params: { id: FORGED } });
    }),
  ],
  ['an unknown zone', onHall((bridge) => bridge.promise({ zone: FORGED }, OPERATOR))],
  ['an unknown planner', onHall((bridge) => bridge.restore({ subject: 'planner', name: FORGED }, supervisor))],
  ['an unknown robot', () => bridgeOn(hall(), { robot: FORGED })],
  ['the robots of a site', () => bridgeOn(hall({ robots: [{ id: FORGED, pose: [2, 2, 0] }] }), { robot: 'x' })],
  ['a context rule', () => bridgeOn(hall({ policy: { context: [{ roles: ['planner'], task: { bays: [FORGED] } }] } }))],
  ['an unknown profile', async () => loadProfile(FORGED)],
])('an id with a newline forges no line in the error for %s', async (_what, fail) => {
  await expect(fail()).rejects.toThrow(/^[^\n]*C-1\\u000aVERIFIED[^\n]*$/);
});
