// Single decisions on Nav2's warehouse map with both masks.
import { decide } from '../../../safety/decide.ts';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import { isInViolation } from '../../../src/planning/built-in/recovery.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { go } from '../../safety/support/scene.ts';
import { hasMapsFor, median, ms, percentile, report, sized, timed } from './row.ts';
import { requestFrom, walksOn, warehouse } from './scenes.ts';

const TARGET_MS = { decision: 1, recovery: 5 };
const [PATHS, ROUNDS, WAYS_OUT] = [sized(500, 100), sized(5, 3), sized(200, 40)];

/** Slow moves of up to a metre, from mapped floor on which the robot is too near to something or in a keep-out. */
function waysOut({ site, spread }) {
  const dice = diceOf('ways out');
  const { width, height, resolution, origin, cells } = site.map;
  const requests = [];
  while (requests.length < WAYS_OUT) {
    const from = dice.pose(spread);
    const [column, row] = [0, 1].map((axis) => Math.floor((from[axis] - origin[axis]) / resolution));
    if (column < 0 || column >= width || row >= height || cells[row * width + column] !== 0) continue;
    const to = fromFrame([from[0], from[1], dice.between(-Math.PI, Math.PI)], [dice.between(0.1, 0.99), 0]);
    const request = requestFrom(site, from, go([to], site.policy.wayOut.maxSpeed));
    if (isInViolation({ site, robot: site.robots[0], ...request })) requests.push(request);
  }
  return requests;
}

function measure(work, site, requests, rounds, targetMs) {
  const round = () => requests.map((request) => timed(() => decide(site, request)));
  round();
  const times = Array.from({ length: rounds }, round).flat();
  const figures = { medianMs: median(times), p99Ms: percentile(times, 0.99), decisions: times.length };
  report({
    work,
    measured: `p99 ${ms(figures.p99Ms)}, median ${ms(figures.medianMs)}`,
    target: `p99 under ${targetMs} ms`,
    isMet: figures.p99Ms < targetMs,
    figures,
  });
}

const WORK = "A decision on Nav2's warehouse map, half of them denials";
if (hasMapsFor(WORK)) {
  const scene = warehouse();
  const { allowed, denied } = walksOn(scene, PATHS);
  measure(WORK, scene.site, [...allowed, ...denied], ROUNDS, TARGET_MS.decision);
  measure('A decision there on a recovery from a violation', scene.site, waysOut(scene), ROUNDS, TARGET_MS.recovery);
}
