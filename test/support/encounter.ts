import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { diceOf } from '../safety/support/random-sites.ts';
import { box, OPERATOR } from './bridge.ts';
import { linkOf } from './executor.ts';

const [HALF_LENGTH, HALF_WIDTH, PERSON] = [0.35, 0.3, 0.25];

function gapOf([x, y, yaw], [px, py]) {
  const ahead = (px - x) * Math.cos(yaw) + (py - y) * Math.sin(yaw);
  const beside = (py - y) * Math.cos(yaw) - (px - x) * Math.sin(yaw);
  return Math.hypot(Math.max(0, Math.abs(ahead) - HALF_LENGTH), Math.max(0, Math.abs(beside) - HALF_WIDTH)) - PERSON;
}

/** A worker steps toward a passing robot, and walks off. Gives the nearest approach as logged, and as it truly was. */
export async function encounter(seed, log, policy = {}) {
  const { between } = diceOf(`encounter ${seed}`);
  const x = between(6, 8);
  const route = [
    [x + between(-1, 1), 0.4],
    [x, between(1.5, 2.3)],
    [between(9, 11.5), 0.4],
  ];
  const worker = { id: 'worker', route, speed: between(0.8, 1.5), stepOutWithin: between(3, 4.5), once: true };
  const site = parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [12, 6],
    ],
    robots: [{ id: 'r1', pose: [2, 3, 0] }],
    policy,
    twin: { people: [worker] },
  });
  const bridge = await openBridge({ site, seed, log });
  const link = linkOf(bridge);
  const tick = link.tick.bind(link);
  let truth = { distance: Infinity };
  link.tick = () => {
    const { robot, people } = bridge.truth();
    for (const { position } of people) {
      const distance = gapOf(robot, position);
      if (distance < truth.distance) truth = { distance, at: link.read().now };
    }
    return tick();
  };
  const action = { type: 'navigate', path: [[10.5, 3]], speed: between(0.4, 1.2) };
  const { effect } = await bridge.propose({ action }, OPERATOR);
  await bridge.close();
  return { logged: effect.nearestPerson, truth, log };
}

const STEPS_OUT = {
  id: 'worker',
  route: [
    [6.8, 0.4],
    [6.8, 2.25],
    [11.5, 0.4],
  ],
  speed: 1.3,
  stepOutWithin: 2.8,
  once: true,
};

/** Along y = 3, a robot passes within arm's reach of the worker. */
export const nearMissSite = (people = [STEPS_OUT], more = {}) =>
  parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [12, 6],
    ],
    robots: [{ id: 'r1', pose: [3, 3, 0] }],
    policy: { people: { presence: 'none', speed: 0.01, margin: 0.01 } },
    twin: { people },
    ...more,
  });

/** A log of that near miss, and then of a run without the worker on a site that has gained a keep-out. */
export async function nearMissLog(log) {
  const zones = [{ id: 'pit', kind: 'keepout', polygon: box(0, 0, 2, 1) }];
  for (const [site, x] of [
    [nearMissSite(), 10.5],
    [nearMissSite([], { zones }), 9],
  ]) {
    const bridge = await openBridge({ site, log });
    await bridge.propose({ action: { type: 'navigate', path: [[x, 3]], speed: 0.6 } }, OPERATOR);
    await bridge.close();
  }
  return log;
}
