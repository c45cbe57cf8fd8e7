import { type Motion, poseAlong, split } from '../../../safety/geometry/motion.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import { speedCap, zoneCap } from '../../../safety/rules/limits.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Surroundings } from './surroundings.ts';

type Navigation = ActionOf<'navigate'>;

const PIECE = 0.25;
const MAX_PIECES = 400;

/** The most that the robot and the zones allow all along a motion. */
export function speedOn({ situation, space, shape }: Surroundings, motion: Motion): number {
  const { site, robot, state } = situation;
  const zones = space.encounters(shape, motion, 2 * robot.poseError, ({ kind }) => kind === 'limit');
  return Math.min(speedCap(site.policy, robot, state).limit, zoneCap(zones.keys(), 'speed').limit);
}

/** A `navigate` along a path, with its legs divided where the limit changes, each at the speed that it allows. */
export function atAllowedSpeeds(
  around: Surroundings,
  way: Pick<Navigation, 'path' | 'heading' | 'reverse'>,
): Navigation {
  const { site, robot, state } = around.situation;
  const top = speedCap(site.policy, robot, state).limit;
  const capOn = (motion: Motion): number => speedOn(around, motion);
  const path: Point[] = [];
  const speeds: number[] = [];
  let turnCap = top;
  for (const { motion, leg } of courseOf({ type: 'navigate', speed: top, ...way }, around.start)) {
    if (motion.distance === 0) {
      turnCap = capOn(motion);
      continue;
    }
    const pieces = capOn(motion) === top && turnCap === top ? [motion] : split(motion, 0, PIECE, MAX_PIECES);
    const caps = pieces.map((piece, index) => Math.min(capOn(piece), index === 0 ? turnCap : top));
    for (const [index, piece] of pieces.entries()) {
      if (caps[index] === caps[index + 1]) continue;
      const [x, y] = poseAlong(piece, 1);
      path.push(index === pieces.length - 1 ? (way.path[leg] as Point) : [x, y]);
      speeds.push(caps[index] as number);
    }
  }
  const speed = speeds.length > 0 ? Math.max(...speeds) : top;
  return { type: 'navigate', ...way, path, speed, ...(speeds.some((each) => each < speed) && { speeds }) };
}
