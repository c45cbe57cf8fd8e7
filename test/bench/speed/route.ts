// Routes across Nav2's warehouse map with both masks, beside the best 8-connected route on its cells.
import assert from 'node:assert/strict';
import { decide } from '../../../safety/decide.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import { findRoute } from '../../../src/planning/built-in/route.ts';
import { inSlices } from '../../../src/planning/built-in/slices.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { Grid } from './grid-route.ts';
import { clock, figure, hasMapsFor, median, ms, percentile, report, sized } from './row.ts';
import { requestFrom, warehouse } from './scenes.ts';

const TARGET_MS = 100;
const ROUTES = sized(100, 20);
const MIN_APART = 20;
/** Beyond the room to turn, at both ends. */
const ELBOW_ROOM = 0.05;

async function trips(site) {
  const [robot] = site.robots;
  const grid = new Grid(site);
  const dice = diceOf('routes');
  const turnable = bodyShape(robot, undefined, 0).radius + site.policy.clearance + ELBOW_ROOM;
  const anyCell = () => Math.floor(dice.between(0, grid.gaps.length));
  const poseAt = (cell) => [...grid.centreOf(cell), dice.between(-Math.PI, Math.PI)];
  const made = [];
  while (made.length < ROUTES) {
    const cells = [anyCell(), anyCell()];
    const [from, to] = cells.map(poseAt);
    if (cells.some((cell) => grid.gaps[cell] < turnable) || distance(from, to) < MIN_APART) continue;
    const request = requestFrom(site, from);
    const start = clock();
    const route = await inSlices(findRoute({ site, robot, ...request }, [{ pose: to, penalty: 0 }]));
    const time = clock() - start;
    if (!route) {
      assert.equal(grid.shortest(...cells, turnable), Infinity, `no route was found from ${from} to ${to}`);
      continue;
    }
    assert.equal(decide(site, { ...request, action: route.action }).verdict, 'allow');
    const points = [from, ...route.action.path];
    const length = route.action.path.reduce((sum, point, leg) => sum + distance(points[leg], point), 0);
    made.push({ time, length, gridLength: grid.shortest(...cells, grid.clearanceOf(points)) });
  }
  assert(made.every(({ gridLength }) => Number.isFinite(gridLength)));
  return made;
}

const WORK = 'A route across that map';
if (hasMapsFor(WORK)) {
  const made = await trips(warehouse().site);
  const times = made.map(({ time }) => time);
  const [p95Ms, medianMs, firstMs] = [percentile(times, 0.95), median(times), times[0]];
  report({
    work: WORK,
    measured: `p95 ${ms(p95Ms)}, median ${ms(medianMs)}, the first ${ms(firstMs)}`,
    target: `p95 under ${TARGET_MS} ms`,
    isMet: p95Ms < TARGET_MS,
    figures: { p95Ms, medianMs, firstMs, routes: made.length },
  });

  const ratios = made.map(({ length, gridLength }) => length / gridLength);
  const mean = (key) => made.reduce((sum, trip) => sum + trip[key], 0) / made.length;
  const [metres, peerMetres, worstRatio] = [mean('length'), mean('gridLength'), Math.max(...ratios)];
  const longer = ratios.filter((ratio) => ratio > 1).length;
  report({
    work: 'Its length',
    measured: `Mean ${figure(metres)} m; at worst ${worstRatio.toFixed(3)}×; ${longer} of ${made.length} longer`,
    peer: `Best 8-connected route at equal clearance: mean ${figure(peerMetres)} m`,
    target: 'None longer',
    isMet: longer === 0,
    figures: { metres, peerMetres, worstRatio, longer },
  });
}
