import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { decide } from '../../safety/decide.ts';
import { Dice } from '../../src/lab/campaign/dice.ts';
import { randomSite } from '../../src/lab/campaign/random-site.ts';
import { findRoute } from '../../src/planning/built-in/route.ts';
import { inSlices } from '../../src/planning/built-in/slices.ts';
import { firstState } from '../../src/state/assumed.ts';
import { box, bridgeOn, gapBetween, hall, OPERATOR } from '../support/bridge.ts';

async function routeOn(changes, goal) {
  const { site } = hall({ cartons: [], robots: [{ id: 'picker-1', pose: [1, 1, 0] }], ...changes });
  const [robot] = site.robots;
  const state = firstState(site, robot);
  const route = await inSlices(findRoute({ site, robot, state, identity: OPERATOR }, [{ pose: goal, penalty: 0 }]));
  if (!route) return undefined;
  const { action } = route;
  const points = [robot.pose, ...action.path];
  const length = action.path.reduce((sum, point, index) => sum + gapBetween(points[index], point), 0);
  return { ...action, length, verdict: decide(site, { state, identity: OPERATOR, action, now: 0 }).verdict };
}

const wallWithDoor = (width) => ({
  obstacles: [
    { id: 'south', polygon: box(4, 0, 5, 3) },
    { id: 'north', polygon: box(4, 3 + width, 5, 6) },
  ],
});

describe('routes', () => {
  it('cross open floor in one straight line, at any angle', async () => {
    expect(await routeOn({}, [7.7, 3.3, 1])).toMatchObject({
      path: [[7.7, 3.3]],
      heading: 1,
      speed: 1.2,
      verdict: 'allow',
    });
  });

  it('go round a wall with few corners and little detour', async () => {
    const route = await routeOn({ obstacles: [{ id: 'wall', polygon: box(4.5, 0, 4.51, 4) }] }, [8, 1, 0]);
    expect(route.verdict).toBe('allow');
    expect(route.path.length).toBeLessThanOrEqual(3);
    // Two straight legs over the wall's end, with just the room that a turn needs there, come to 10 m.
    expect(route.length).toBeLessThan(10.7);
  });

  it.each([1.2, 1, 0.92])('pass a door of %s m, which may be too narrow to turn in', async (width) => {
    expect((await routeOn(wallWithDoor(width), [8, 1, 0])).verdict).toBe('allow');
  });

  it('do not pass a door that leaves less than the clearance', async () => {
    expect(await routeOn(wallWithDoor(0.79), [8, 1, 0])).toBeUndefined();
  });

  it('are the same when searched at once as in turn, on rasters that other searches have used', async () => {
    const searches = [1.2, 1, 0.79, 0.92].map((width) => () => routeOn(wallWithDoor(width), [8, 1, 0]));
    const inTurn = [];
    for (const search of searches) inTurn.push(await search());
    expect(await Promise.all(searches.toReversed().map((search) => search()))).toEqual(inTurn.toReversed());
  });

  it('are slow only where a zone asks for it', async () => {
    const zones = [{ id: 'walkway', kind: 'limit', maxSpeed: 0.4, polygon: box(4, 0, 5, 6) }];
    const { speeds, path, verdict } = await routeOn({ zones }, [8, 1, 0]);
    expect({ speeds, verdict }).toEqual({ speeds: [1.2, 0.4, 1.2], verdict: 'allow' });
    expect(path[1][0] - path[0][0]).toBeLessThan(1 + 0.7 + 0.6);
  });

  it('go round a zone that needs approval, unless there is no other way', async () => {
    const across = (top) => ({ zones: [{ id: 'release', kind: 'approval', polygon: box(4, 0, 5, top) }] });
    expect((await routeOn(across(4), [8, 1, 0])).verdict).toBe('allow');
    expect((await routeOn(across(6), [8, 1, 0])).verdict).toBe('escalate');
  });
});

describe('on random sites, with aisles down to 1.6 m and cartons at any angle', () => {
  it.each([1, 2, 3, 4, 5, 6])('site %i: cartons end up in their bays, and no proposal is denied', async (seed) => {
    const site = randomSite(new Dice(`routes ${seed}`));
    const { bridge, ofType } = await bridgeOn(site, { seed });
    const { cartons, bays } = site.site;
    for (const [index, { id }] of [cartons[seed % (cartons.length - 1)], cartons.at(-1)].entries()) {
      expect(await bridge.run({ carton: id, bay: bays[index].id }, OPERATOR)).toMatchObject({ outcome: 'verified' });
      expect(gapBetween(bridge.truth().cartons[id], bays[index].pose)).toBeLessThan(0.5);
    }
    expect(ofType('decision').filter(({ verdict }) => verdict !== 'allow')).toEqual([]);
    expect(bridge.truth().violations).toEqual([]);
  });
});

it('several searches take one slice between two turns of the event loop', async () => {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 5));
  onTestFinished(() => vi.restoreAllMocks());
  let [turn, isDone] = [0, false];
  const count = () => !isDone && setImmediate(count) && turn++;
  const turns = [];
  function* work() {
    for (let slice = 0; slice < 3; slice++) {
      yield;
      turns.push(turn);
    }
  }
  count();
  await Promise.all([work(), work(), work()].map(inSlices));
  isDone = true;
  expect(new Set(turns).size).toBe(9);
});
