import { parseSite } from '../../../adapters/files/site.ts';
import { judge } from '../../../safety/judge.ts';
import { oblong } from '../../safety/support/brute-force.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { go, OPERATOR, siteOf, stateOf } from '../../safety/support/scene.ts';
import { sharedPath } from '../../support/files.ts';

const POINTS = 20;

/** One obstacle to every 10 m², each up to a metre long. `spread` is the reach of the floor from the origin. */
export function scattered(count) {
  const dice = diceOf('obstacles');
  const spread = Math.sqrt(10 * count) / 2;
  const blocks = Array.from({ length: count }, () => ({
    pose: dice.pose(spread),
    size: [dice.between(0.2, 1), dice.between(0.2, 1)],
  }));
  const obstacles = blocks.map(({ pose, size }, index) => ({ id: `o${index}`, polygon: oblong(pose, size) }));
  return { site: siteOf({ obstacles, bounds: [-spread, spread].map((each) => [each, each]) }), spread, blocks };
}

/** Nav2's warehouse map with both of its masks. */
export function warehouse() {
  const data = {
    version: 1,
    map: 'warehouse.yaml',
    keepoutMask: 'warehouse_keepout.yaml',
    speedMask: { file: 'warehouse_speed.yaml', base: 100, multiplier: -1, unit: 'percent' },
    robots: [{ id: 'r1', pose: [0, 0, 0] }],
  };
  return { site: parseSite(data, sharedPath('data', 'nav2')).site, spread: 25 };
}

export const requestFrom = (site, from, action) => ({
  state: stateOf(site, { from }),
  identity: OPERATOR,
  action,
  now: 0,
});

/** Random walks with legs of 0.5 to 2 m: ones that pass, and the same with a second half that does not. */
export function walksOn({ site, spread }, count) {
  const dice = diceOf('paths');
  const walks = { allowed: [], denied: [] };
  const step = ([x, y]) => {
    const [angle, span] = [dice.between(0, 2 * Math.PI), dice.between(0.5, 2)];
    return [x + span * Math.cos(angle), y + span * Math.sin(angle)];
  };
  while (walks.denied.length < count) {
    const from = dice.pose(spread);
    const request = (path) => requestFrom(site, from, go(path, 0.2));
    const passes = (path) => judge(site, request(path)).verdict === 'allow';
    const good = [];
    for (let misses = 0; good.length < POINTS && misses < 5 + 3 * good.length; ) {
      const next = step(good.at(-1) ?? from);
      if (passes([...good, next])) good.push(next);
      else misses += 1;
    }
    const bad = good.slice(0, POINTS / 2);
    while (bad.length < POINTS) bad.push(step(bad.at(-1) ?? from));
    if (good.length < POINTS || passes(bad)) continue;
    walks.allowed.push(request(good));
    walks.denied.push(request(bad));
  }
  return walks;
}
