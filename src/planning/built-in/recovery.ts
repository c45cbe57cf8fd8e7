import { poseAlong, standing } from '../../../safety/geometry/motion.ts';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import type { Judgement } from '../../../safety/judge.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import { Intrusion } from '../../../safety/rules/depth.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import { distinctThings } from '../../../safety/space/region.ts';
import { judgeAt } from './docks.ts';
import type { Sliced } from './slices.ts';
import { poseOf, type Situation, Surroundings } from './surroundings.ts';

type Move = ActionOf<'navigate' | 'jog'>;

const SHARES = [0.1, 0.2, 0.4, 0.7, 1];
const CURVATURES = [0.03, 0.1, 0.3, 1];
const BEARINGS = 16;
/** Ending this far beyond the clearance counts as out. */
const WELL_CLEAR = 0.05;

/** The arm is taken as measured: a load that is a millimetre farther out than usual may be what is too near. */
function judgeHere(situation: Situation, action: Move): Judgement {
  return judgeAt(situation, poseOf(situation), action, situation.state.readings.arm);
}

export function isInViolation(situation: Situation): boolean {
  const stay = judgeHere(situation, { type: 'jog', speed: 0, turnRate: 0, duration: 1 });
  return stay.verdict === 'allow' ? stay.terms.wayOut : stay.violations.some(({ at }) => at !== undefined);
}

function* candidates({ start, situation }: Surroundings): Generator<Move> {
  const { maxSpeed, maxDistance } = situation.site.policy.wayOut;
  const speed = Math.min(maxSpeed, situation.site.policy.maxSpeed);
  for (const span of SHARES.map((share) => share * maxDistance * 0.999)) {
    for (const direction of [-1, 1]) {
      yield { type: 'navigate', path: [fromFrame(start, [direction * span, 0])], speed, reverse: direction < 0 };
    }
  }
  for (const span of [0.3 * maxDistance, 0.999 * maxDistance]) {
    for (const curvature of CURVATURES.flatMap((each) => [each, -each])) {
      for (const way of [speed, -speed])
        yield { type: 'jog', speed: way, turnRate: curvature * speed, duration: span / speed };
    }
    for (let bearing = 1; bearing < BEARINGS; bearing += 1) {
      const turned = start[2] + (2 * Math.PI * bearing) / BEARINGS;
      yield { type: 'navigate', path: [fromFrame([start[0], start[1], turned], [span, 0])], speed };
    }
  }
}

/** The permitted slow move that leaves the least of a violation, if there is one that helps. */
export function* recoveryMove(situation: Situation): Sliced<Move | undefined> {
  const around = new Surroundings(situation, true);
  const { space, shape, start } = around;
  const margin = situation.site.policy.clearance + WELL_CLEAR;
  const near = distinctThings(space.encounters(shape, standing(start), margin, around.isClosed).keys());
  const intrusions = near.map((region) => new Intrusion(space, shape, region, margin));
  const ranked: { move: Move; depth: number }[] = [];
  for (const move of candidates(around)) {
    const end = poseAlong(courseOf(move, start).at(-1)?.motion ?? standing(start), 1);
    ranked.push({ move, depth: Math.max(...intrusions.map((intrusion) => intrusion.depthAt(end))) });
    yield;
  }
  const now = Math.max(...intrusions.map((intrusion) => intrusion.depthAt(start)));
  for (const { move, depth } of ranked.sort((a, b) => a.depth - b.depth)) {
    if (depth > now + 0.001) break;
    if (judgeHere(situation, move).verdict !== 'deny') return move;
    yield;
  }
  return undefined;
}
