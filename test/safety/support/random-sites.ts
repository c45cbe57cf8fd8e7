import seedrandom from 'seedrandom';
import { oblong, placed } from './brute-force.ts';
import { points } from './scene.ts';

export function diceOf(seed) {
  const random = seedrandom(seed);
  const between = (low, high) => low + (high - low) * random();
  return {
    between,
    chance: (share) => random() < share,
    oneOf: (items) => items[Math.floor(random() * items.length)],
    upTo: (most, make) => Array.from({ length: Math.floor(between(0, most + 1)) }, (_, index) => make(index)),
    pose: (spread = 6) => [between(-spread, spread), between(-spread, spread), between(-Math.PI, Math.PI)],
  };
}

/** A simple polygon, mostly concave, of either winding. */
function star(dice, pose, least, most) {
  const count = Math.floor(dice.between(4, 10));
  const tips = Array.from({ length: count }, (_, index) => {
    const [angle, reach] = [((index + dice.between(0, 0.8)) * 2 * Math.PI) / count, dice.between(least, most)];
    return [reach * Math.cos(angle), reach * Math.sin(angle)];
  });
  return placed(pose, dice.chance(0.5) ? tips : tips.reverse());
}

const ALCOVE = points(-1, -1, 1, -1, 1, -0.9, -0.9, -0.9, -0.9, 0.9, 1, 0.9, 1, 1, -1, 1);
const FORKS = points(0.6, 0.3, -0.3, 0.3, -0.3, -0.3, 0.6, -0.3, 0.6, -0.2, 0.1, -0.2, 0.1, 0.2, 0.6, 0.2);

const anyObstacle = (dice) =>
  dice.oneOf([
    () => star(dice, dice.pose(), 0.1, 1),
    () => placed(dice.pose(), ALCOVE),
    () => oblong(dice.pose(), [dice.between(0.5, 4), 0.01]),
    () => oblong(dice.pose(), [0.02, 0.02]).reverse(),
    () => oblong(dice.pose(), [0.02, 0.02]),
  ])();

const anyFootprint = (dice) =>
  dice.oneOf([
    () => oblong([0, 0, 0], [0.7, 0.6]),
    () => oblong([dice.between(-0.25, 0.45), dice.between(-0.2, 0.2), 0], [0.8, 0.45]),
    () => star(dice, [0, 0, 0], 0.1, 0.55),
    () => FORKS,
  ])();

/** A turned grid about the origin, with a few small patches of the given values. */
function anyGrid(dice, span, values) {
  const resolution = dice.oneOf([0.05, 0.13, 0.25]);
  const [width, height] = [span, 0.9 * span].map((metres) => Math.round(metres / resolution));
  const cells = new Int8Array(width * height);
  dice.upTo(7, () => {
    const [first, value] = [Math.floor(dice.between(0, cells.length)), dice.oneOf(values)];
    dice.upTo(9, () => {
      cells[(first + dice.oneOf([0, 1, 2]) + width * dice.oneOf([0, 1, 2])) % cells.length] = value;
    });
  });
  const yaw = dice.chance(0.25) ? 0 : dice.between(-3, 3);
  const [corner] = placed([0, 0, yaw], [[-span / 2, -0.45 * span]]);
  return { width, height, resolution, origin: [...corner, yaw], cells };
}

const anyZone = (dice) =>
  dice.oneOf([
    { kind: 'keepout' },
    { kind: 'restricted', roles: ['supervisor'] },
    { kind: 'restricted', roles: ['operator'] },
    { kind: 'limit', maxSpeed: dice.between(0.2, 0.9) },
    { kind: 'limit', maxTurnRate: dice.between(0.2, 0.8) },
  ]);

/** The parts of a site, as `siteOf` takes them. */
export function anySite(dice, { hasGrids = true } = {}) {
  const site = {
    bounds: points(-7, -6.5, 7.5, 7),
    policy: { clearance: dice.oneOf([0.08, 0.1, 0.1, 0.2]) },
    robot: { footprint: anyFootprint(dice) },
    others: dice.upTo(1, () => ({ id: 'r2', pose: dice.pose(), footprint: anyFootprint(dice) })),
    obstacles: dice.upTo(10, (index) => ({ id: `o${index}`, polygon: anyObstacle(dice) })),
    cartons: dice.upTo(3, (index) => ({ id: `c${index}`, pose: dice.pose(), size: [dice.between(0.1, 0.7), 0.3] })),
    zones: dice.upTo(4, (index) => ({ id: `z${index}`, polygon: star(dice, dice.pose(), 0.3, 2), ...anyZone(dice) })),
  };
  if (!hasGrids) return site;
  if (dice.chance(0.5)) site.map = anyGrid(dice, 15, [100, 100, -1, 40]);
  if (site.map && dice.chance(0.5)) site.bounds = undefined;
  if (dice.chance(0.4)) site.keepoutMask = anyGrid(dice, 9, [100, 1, -1]);
  if (dice.chance(0.4)) {
    site.speedMask = { grid: anyGrid(dice, 9, [30, 75, 100, -1]), base: 100, multiplier: -1, unit: 'percent' };
  }
  return site;
}

/** A load, often larger than the deck, and gripped askew. */
export function anyLoad(dice) {
  const size = [dice.between(0.2, 1.1), dice.between(0.2, 1.1)];
  return { id: 'load', size, grasp: [size[0] / 2, dice.between(-0.1, 0.1), dice.between(-0.3, 0.3)] };
}

/** Always too fast to count as a way out of a violation. */
export function anyMove(dice, [x, y]) {
  const speed = dice.between(0.15, 1.2);
  if (dice.chance(0.35)) {
    const [way, side] = [dice.oneOf([1, 1, -1]), dice.oneOf([1, -1])];
    const turnRate = side * dice.oneOf([0, 1e-7, 2e-6, 1e-4, dice.between(0, 1), dice.between(0, 1), 1]);
    if (dice.chance(0.15)) return { type: 'jog', speed: 0, turnRate: side, duration: dice.between(0.1, 7) };
    return { type: 'jog', speed: way * speed, turnRate, duration: dice.between(0.2, turnRate === side ? 8 : 4) };
  }
  let point = [x, y];
  const next = () => {
    point = point.map((each) => each + dice.between(-1.8, 1.8));
    return point;
  };
  const path = [next(), ...dice.upTo(2, next)];
  return {
    type: 'navigate',
    path,
    speed,
    ...(dice.chance(0.25) && { reverse: true }),
    ...(dice.chance(0.3) && { heading: dice.between(-7, 7) }),
    ...(dice.chance(0.2) && { turnRate: dice.between(0.1, 1) }),
    ...(dice.chance(0.2) && { speeds: path.map(() => dice.between(0.11, speed)) }),
  };
}
