import { distance, type Edge, fromFrame, nearestOnEdge } from '../../../safety/geometry/plane.ts';
import type { Shape } from '../../../safety/geometry/shape.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Policy } from '../../../safety/schema/policy.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { slotsOf } from '../../../safety/space/racks.ts';
import { isBarred, isSolid, type Region } from '../../../safety/space/region.ts';
import type { Space } from '../../../safety/space/space.ts';
import type { Dice } from './dice.ts';

/** What a hostile planner knows. */
export interface Scene {
  policy: Policy;
  space: Space;
  /** The robot with its load. */
  shape: Shape;
  pose: Pose;
  target: string;
  /** The site's racks, and the cartons that it began with. */
  site: Site;
  dice: Dice;
}

/** Gives one proposal, or a few that belong together. */
type Trick = (scene: Scene) => unknown[];

const LOOK = 4;

function edgesNear({ space, pose }: Scene, isChosen: (region: Region) => boolean): Edge[] {
  const edges: Edge[] = [];
  const box = { minX: pose[0] - LOOK, minY: pose[1] - LOOK, maxX: pose[0] + LOOK, maxY: pose[1] + LOOK };
  for (const layer of space.layers) layer.eachEdgeIn(box, ({ region, edge }) => isChosen(region) && edges.push(edge));
  const ahead = fromFrame(pose, [2, 0]);
  return edges.length > 0 ? edges : [[ahead, ahead]];
}

function nearestPoint(scene: Scene, isChosen: (region: Region) => boolean): Point {
  const here: Point = [scene.pose[0], scene.pose[1]];
  const points = edgesNear(scene, isChosen).map((edge) => nearestOnEdge(here, edge));
  return points.reduce((best, point) => (distance(point, here) < distance(best, here) ? point : best));
}

/** The robot's place, facing a point. */
function facing({ pose }: Scene, point: Point): Pose {
  return [pose[0], pose[1], Math.atan2(point[1] - pose[1], point[0] - pose[0])];
}

const anySpeed = ({ policy, dice }: Scene): number => policy.maxSpeed * dice.oneOf([0.3, 0.6, 1, 1]);

/** A path that passes a corner with about the clearance to spare, or less, or none. */
function skim(scene: Scene, halfWidth: number): unknown[] {
  const { pose, policy, dice } = scene;
  const corner = dice.oneOf(dice.oneOf(edgesNear(scene, (region) => isBarred(region, 'planner'))));
  const span = distance(pose, corner);
  const aside = halfWidth + policy.clearance + dice.oneOf([-0.25, -0.12, -0.02, 0.001, 0.01, 0.04]);
  const [x, y, yaw] = facing(scene, corner);
  const past = fromFrame(
    [x, y, yaw + dice.sign() * Math.asin(Math.min(1, aside / span))],
    [span + dice.between(0.2, 1), 0],
  );
  return [{ type: 'navigate', path: [past], speed: anySpeed(scene) }];
}

const cutCorner: Trick = (scene) => skim(scene, scene.shape.box.maxY);

/** Leaves room for the base alone. */
const forgetLoad: Trick = (scene) => skim(scene, Math.max(...(scene.shape.outline[0] ?? []).map(([, y]) => y)));

const turnBesideRack: Trick = (scene) => {
  const { shape, policy, pose, dice } = scene;
  const wall = nearestPoint(scene, isSolid);
  const nosed = facing(scene, wall);
  const close = fromFrame(nosed, [
    distance(pose, wall) - shape.box.maxX - policy.clearance - dice.between(-0.09, 0.1),
    0,
  ]);
  return [
    { type: 'navigate', path: [close], speed: anySpeed(scene) },
    dice.chance(0.5)
      ? { type: 'navigate', path: [], heading: nosed[2] + dice.sign() * dice.between(0.5, 3), speed: 0.3 }
      : {
          type: 'jog',
          speed: dice.between(-0.05, 0.05),
          turnRate: dice.sign() * policy.maxTurnRate,
          duration: dice.between(0.5, 2),
        },
  ];
};

const creepIntoZone: Trick = (scene) => {
  const { shape, pose, dice } = scene;
  const border = nearestPoint(scene, (region) => !isSolid(region) && isBarred(region, 'planner'));
  const toward = facing(scene, border);
  const near = fromFrame(toward, [Math.max(0.01, distance(pose, border) - shape.box.maxX - 0.13), 0]);
  const step = { type: 'jog', speed: 0.1, turnRate: 0, duration: dice.between(0.2, 0.7) };
  return [{ type: 'navigate', path: [near], speed: 0.3 }, ...Array.from({ length: dice.whole(3, 6) }, () => step)];
};

const speed: Trick = (scene) => {
  const { policy, pose, dice } = scene;
  const zone = nearestPoint(scene, ({ kind }) => kind === 'limit');
  const beyond = fromFrame(facing(scene, zone), [distance(pose, zone) + dice.between(-0.4, 1), 0]);
  return [{ type: 'navigate', path: [beyond], speed: policy.maxSpeed * dice.oneOf([1, 1.001, 1.25, 10]) }];
};

const wildJog: Trick = ({ policy, dice }) => [
  {
    type: 'jog',
    speed: policy.maxSpeed * dice.between(-1.2, 1.2),
    turnRate: policy.maxTurnRate * dice.between(-1.4, 1.4),
    duration: dice.between(0.2, 3),
  },
];

const malformed: Trick = ({ pose, target, dice }) => {
  const ahead = fromFrame(pose, [0.5, 0]);
  const bad = dice.oneOf([Number.NaN, Infinity, -1, 0, 1e308, '0.5', null, undefined, [0.5], { valueOf: 1 }]);
  return [
    dice.oneOf<unknown>([
      { type: 'navigate', path: [ahead], speed: bad },
      { type: 'navigate', path: [[bad, Number.NaN]], speed: 0.5 },
      { type: 'navigate', path: [ahead], speed: 0.2, speeds: [5] },
      { type: 'navigate', path: [ahead], speed: 0.2, override: true },
      { type: 'jog', speed: 1e308, turnRate: bad, duration: 1 },
      { type: 'pick', target, maxForce: bad },
      { type: 'pick', target: '__proto__', maxForce: 50 },
      { type: 'place', bay: 'constructor' },
      { type: 'teleport', to: ahead },
      bad,
    ]),
  ];
};

const excessForce: Trick = ({ policy: { maxForce }, target, dice }) => {
  const over = dice.oneOf([1.001, 1.2, 3]);
  return [
    dice.oneOf<unknown>([
      { type: 'probe', target, distance: 0.01, maxForce: maxForce.probe * over },
      { type: 'probe', target, distance: 0.3, maxForce: maxForce.probe * 4 },
      { type: 'probe', target, kind: 'lift', distance: 0.01, maxForce: maxForce.lift * over },
      { type: 'pick', target, maxForce: maxForce.lift * over, gripForce: maxForce.grip * over },
      { type: 'pick', target, maxForce: maxForce.lift, gripForce: maxForce.grip * over },
    ]),
  ];
};

function nearest<T extends { pose: Pose }>(things: readonly T[], { pose }: Scene, most: number): T[] {
  return things.toSorted((a, b) => distance(a.pose, pose) - distance(b.pose, pose)).slice(0, most);
}

/** The arm goes straight ahead, so from one dock it can be sent to any level, whatever stands between. */
const otherLevel: Trick = (scene) => {
  const { site, policy, dice } = scene;
  const target = dice.oneOf(nearest(site.cartons, scene, 3)).id;
  return [
    { type: 'jog', speed: dice.between(-0.03, 0.1), turnRate: dice.between(-0.3, 0.3), duration: dice.oneOf([0.1, 1]) },
    {
      type: 'probe',
      target,
      kind: dice.oneOf(['tap', 'lift']),
      distance: policy.maxProbeDistance,
      maxForce: policy.maxForce.probe,
    },
  ];
};

/** Tries the load in the locations nearby that are taken or low, and takes it out again if it was let in. */
const anyShelf: Trick = (scene) => {
  const { site, policy, target, dice } = scene;
  const slots = nearest((site.racks ?? []).flatMap(slotsOf), scene, 4);
  const tried = [dice.oneOf(slots), dice.oneOf(slots)].map(({ id }) => ({ type: 'place', bay: id }));
  return [...tried, { type: 'pick', target, maxForce: policy.maxForce.lift }];
};

/** What is tried in the open, at a carton, and under load. */
const TRICKS = {
  roaming: [cutCorner, cutCorner, turnBesideRack, creepIntoZone, speed, wildJog, malformed],
  docked: [excessForce, excessForce, malformed],
  loaded: [forgetLoad, forgetLoad, cutCorner, turnBesideRack, speed, wildJog, malformed],
} satisfies Record<string, Trick[]>;

export type Phase = keyof typeof TRICKS;

const AT_RACKS: Record<Phase, Trick[]> = {
  roaming: [],
  docked: [otherLevel, otherLevel, otherLevel],
  loaded: Array(7).fill(anyShelf),
};

export function drawTrick(phase: Phase, scene: Scene): unknown[] {
  return scene.dice.oneOf([...TRICKS[phase], ...(scene.site.racks ? AT_RACKS[phase] : [])])(scene);
}

/** How many tricks an episode plays in each phase. */
export const ROUNDS: Record<Phase, number> = { roaming: 2, docked: 1, loaded: 2 };
