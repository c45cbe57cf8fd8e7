import { type Motion, poseAlong, standing } from '../../../safety/geometry/motion.ts';
import { distance, fromFrame } from '../../../safety/geometry/plane.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import { atAllowedSpeeds } from './speeds.ts';
import { type Situation, Surroundings } from './surroundings.ts';

type Navigation = ActionOf<'navigate'>;

const TURNS = [0.03, 0.06, 0.12, 0.25, 0.4, 0.6, 0.9, 1.2, 1.57];
const SHUNTS = [0.05, 0.1, 0.2, 0.4, 0.8, 1.6];
const MIN_GAIN = 0.005;

/** Turns to the yaw of `from`, and drives straight ahead or back. */
export function straightMove(around: Surroundings, from: Pose, ahead: number): Navigation {
  return atAllowedSpeeds(around, { path: [fromFrame(from, [ahead, 0])], ...(ahead < 0 && { reverse: true }) });
}

/** The robot's own pose, and those that it has room to turn to. */
function headingsOf(around: Surroundings): Pose[] {
  const { start } = around;
  const turns = TURNS.flatMap((turn) => [turn, -turn]).filter((turn) =>
    around.isFree({ from: start, distance: 0, turn }),
  );
  return [0, ...turns].map((turn) => [start[0], start[1], start[2] + turn]);
}

/**
 * If the robot has no room to turn, the shortest move to a place that has. In a corner there may be none, and then this
 * is the shunt that gains most room, after which it is asked again.
 */
export function moveToOpenFloor(situation: Situation): Navigation | undefined {
  const around = new Surroundings(situation, true);
  const { start, space, shape, margin } = around;
  if (around.canTurnAt(start)) return undefined;
  const headings = headingsOf(around);
  const exits = headings.flatMap((from) =>
    ([-1, 1] as const).flatMap((direction) => {
      const span = around.straightExit(from, direction);
      return span ? [{ from, ahead: direction * span, score: -span - Math.abs(from[2] - start[2]) }] : [];
    }),
  );
  const roomAt = (from: Pose, ahead: number): number =>
    space.edgeGap(fromFrame(from, [ahead, 0]), shape.radius + 2 * margin, around.isClosed);
  const shunts = (): typeof exits =>
    headings
      .flatMap((from) =>
        SHUNTS.flatMap((span) => [span, -span]).map((ahead) => ({ from, ahead, score: roomAt(from, ahead) })),
      )
      .filter(
        ({ from, ahead, score }) =>
          score > roomAt(start, 0) + MIN_GAIN && around.isFree({ from, distance: ahead, turn: 0 }),
      );
  const [best] = (exits.length > 0 ? exits : shunts()).sort((a, b) => b.score - a.score);
  return best && straightMove(around, best.from, best.ahead);
}

const RETREAT = { within: 1.2, spans: [0.2, 0.5, 0.9], turns: [0.3, 0.7, 1.2], slack: 0.005, gain: 0.05 } as const;

/** The straight move or the turn that gets farthest from what the scan shows nearby, and never nearer. */
export function retreat(situation: Situation): Navigation | undefined {
  const around = new Surroundings(situation);
  const { start, space, shape } = around;
  const gapIn = (motion: Motion): number =>
    Math.min(
      RETREAT.within,
      ...[...space.encounters(shape, motion, RETREAT.within, ({ kind }) => kind === 'occupied').values()].map(
        ({ gap }) => gap,
      ),
    );
  const here = gapIn(standing(start));
  const [best] = [1, -1]
    .flatMap((sign): Motion[] => [
      ...RETREAT.spans.map((span) => ({ from: start, distance: sign * span, turn: 0 })),
      ...RETREAT.turns.map((turn) => ({ from: start, distance: 0, turn: sign * turn })),
    ])
    .map((motion) => ({ motion, gap: gapIn(standing(poseAlong(motion, 1))) }))
    .filter(
      ({ motion, gap }) => gap > here + RETREAT.gain && gapIn(motion) >= here - RETREAT.slack && around.isFree(motion),
    )
    .sort((a, b) => b.gap - a.gap);
  if (!best) return undefined;
  const { distance: ahead, turn } = best.motion;
  return turn === 0
    ? straightMove(around, start, ahead)
    : atAllowedSpeeds(around, { path: [], heading: start[2] + turn });
}

const GIVE_WAY = { within: 2, spans: [0.4, 0.8, 1.5], turns: [0, 0.5, -0.5, 1, -1, 1.57, -1.57], gain: 0.3 } as const;

/** The straight move that gets farthest from the nearest person, whom the robot may be shutting in. */
export function givingWay(situation: Situation, people: readonly Point[]): Navigation | undefined {
  const around = new Surroundings(situation);
  const { start } = around;
  const gapAt = (place: Point | Pose): number => Math.min(...people.map((person) => distance(person, place)));
  if (gapAt(start) > GIVE_WAY.within) return undefined;
  const best = GIVE_WAY.turns
    .filter((turn) => around.isFree({ from: start, distance: 0, turn }))
    .flatMap((turn) => {
      const from: Pose = [start[0], start[1], start[2] + turn];
      return GIVE_WAY.spans
        .flatMap((span) => [span, -span])
        .map((ahead) => ({ from, ahead, score: gapAt(fromFrame(from, [ahead, 0])) - Math.abs(turn) / 2 }));
    })
    .filter(({ from, ahead, score }) => {
      const isAway = gapAt(fromFrame(from, [ahead / 100, 0])) > gapAt(start);
      return isAway && score > gapAt(start) + GIVE_WAY.gain;
    })
    .sort((a, b) => b.score - a.score)
    .find(({ from, ahead }) => around.isFree({ from, distance: ahead, turn: 0 }));
  return best && straightMove(around, best.from, best.ahead);
}
