import { TwinLink } from '../../adapters/twin/link.ts';
import { twinSetupSchema } from '../../adapters/twin/setup.ts';
import { policySchema } from '../../safety/schema/policy.ts';
import { baySchema, cartonSchema, robotSchema } from '../../safety/schema/site.ts';

export const G = 9.81;
/** The default robot's front edge. */
export const FRONT = 0.35;
export const QUIET = { position: 0, yaw: 0, encoder: 0, force: 0, scan: 0, carton: 0 };

export const box = (minX, minY, maxX, maxY) => [
  [minX, minY],
  [maxX, minY],
  [maxX, maxY],
  [minX, maxY],
];

/** A carton of the default size whose near wall is `gap` ahead of a robot at the origin. */
export const ahead = (gap, more = {}) => ({ id: 'C', pose: [FRONT + gap + 0.2, 0, 0], ...more });

export function gridOf(width, height, resolution, origin, cellAt) {
  const cells = Int8Array.from({ length: width * height }, (_, index) =>
    cellAt(index % width, Math.floor(index / width)),
  );
  return { width, height, resolution, origin, cells };
}

/** The options of a twin without noise on an open floor, with the robot at the origin. Cartons take a `twin` key. */
export function optionsFor({
  robot = {},
  others = [],
  cartons = [],
  bays = [],
  policy = {},
  twin = {},
  link = {},
  ...rest
} = {}) {
  const site = {
    name: 'rig',
    bounds: [
      [-50, -50],
      [50, 50],
    ],
    obstacles: [],
    zones: [],
    operators: [],
    robots: [{ id: 'picker', pose: [0, 0, 0], ...robot }, ...others].map((spec) => robotSchema.parse(spec)),
    cartons: cartons.map(({ twin: _, ...carton }) => cartonSchema.parse(carton)),
    bays: bays.map((bay) => baySchema.parse(bay)),
    policy: policySchema.parse(policy),
    ...rest,
  };
  const setup = twinSetupSchema.parse({
    noise: QUIET,
    ...twin,
    cartons: cartons.map(({ id, twin }) => ({ id, ...twin })),
  });
  return { site, setup, robotId: 'picker', role: 'operator', seed: 1, ...link };
}

export const rig = (spec) => new TwinLink(optionsFor(spec));

/** Gives the readings of each tick. */
export function run(link, seconds, eachTick = () => {}) {
  return Array.from({ length: Math.round(seconds * 25) }, () => {
    eachTick();
    link.step();
    return link.read();
  });
}

export const drive = (link, speed, turnRate, seconds) => run(link, seconds, () => link.drive(speed, turnRate));

export function moveArm(link, goal, seconds) {
  const { extension, lift } = link.snapshot().arm;
  link.moveArm({ extension, lift, speed: 0.25, maxPush: 40, maxLift: 150, ...goal });
  return run(link, seconds);
}

export function grip(link, force, opening = 0) {
  link.grip({ opening, force });
  return run(link, 0.48).at(-1).arm;
}

export const release = (link) => grip(link, 0, 0.06);

/** Grips a carton whose near wall is 0.2 m ahead, without touching it first. */
export function takeHold(link, force = 80, lift = 0) {
  moveArm(link, { extension: 0.195, lift }, 4);
  return grip(link, force);
}

/** Takes that carton over the deck. */
export function stow(link) {
  takeHold(link);
  moveArm(link, { lift: 0.1 }, 1);
  moveArm(link, { extension: -0.5 }, 4);
}

export const found = (link) => link.truth().violations.map(({ kind, subject }) => `${kind} ${subject}`);
export const peak = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
