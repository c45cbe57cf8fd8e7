import { boxAround, type Capsule, type Holding, holdingsNear } from '../../../safety/fleet/capsule.ts';
import { CentreLine } from '../../../safety/fleet/centre-line.ts';
import { type Motion, standing } from '../../../safety/geometry/motion.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Shape } from '../../../safety/geometry/shape.ts';
import { isWithin, TOUCH } from '../../../safety/geometry/sweep.ts';
import { openErrorOf, poseErrorOf } from '../../../safety/localization/doubt.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import type { Identity, Point, Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { State } from '../../../safety/schema/state.ts';
import { isBarred, needsClearance, type Region } from '../../../safety/space/region.ts';
import { type Space, spaceOf } from '../../../safety/space/space.ts';

/** What planning needs of a planner's context. */
export interface Situation {
  site: Site;
  robot: RobotSpec;
  state: State;
  identity: Identity;
  /** In a fleet, where the robot's centre must not go, and where it had better not go against the way that others drive. */
  avoid?: readonly Capsule[];
  oncoming?: readonly Capsule[];
}

/** Kept beyond the clearance, so that a robot which stops a little off its mark is still clear. */
const SPARE = 0.02;
/** Where nothing else leads through, a robot that follows its path well needs no more than this. */
const MIN_SPARE = 0.006;
const STEP = 0.05;
const MAX_STRAIGHT_EXIT = 6;

export function poseOf({ state }: Situation): Pose {
  if (!state.readings.base) throw new RangeError('the robot does not know where it is');
  return state.readings.base.pose;
}

/**
 * The gap at which the authority and the monitor let a refined pose pass, for as long as the scan fits no better than
 * now. Doubt along an aisle needs no room beside the robot, so it counts only for a `wary` plan.
 */
function gapForError({ robot, state: { readings } }: Situation, isWary: boolean): number {
  const { fit } = readings;
  if (!fit?.correction) return 0;
  const open = isWary || fit.pinned === 0 ? openErrorOf(fit) : 0;
  // On the way, localization may wander from one end of its error to the other.
  const doubt = open > 0 ? Math.max(open, 2 * robot.poseError) : 0;
  return SPARE * Math.ceil((doubt + poseErrorOf(robot, fit)) / SPARE + 1);
}

/** A `wary` plan leaves room for doubt along an aisle, and a `tight` one next to nothing beyond the clearance. */
export type Room = 'wary' | 'usual' | 'tight';

/** Answers, with the authority's own geometry, where the robot fits. */
export class Surroundings {
  readonly situation: Situation;
  readonly space: Space;
  readonly shape: Shape;
  readonly start: Pose;
  readonly margin: number;
  readonly mayAskApproval: boolean;
  readonly room: Room;
  readonly #spare: number;
  readonly #avoided: Pick<Holding, 'space' | 'box'>[];
  /** Where the robot stands already, it may have used up what was kept spare. */
  readonly #startMargin: number;

  constructor(situation: Situation, mayAskApproval = false, room: Room = 'usual') {
    const { site, robot, state } = situation;
    this.situation = situation;
    this.space = spaceOf(site, state);
    this.shape = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
    this.start = poseOf(situation);
    this.room = room;
    this.#avoided = (situation.avoid ?? []).map((each) => ({ space: [each], box: boxAround([each]) }));
    this.#spare = room === 'tight' ? MIN_SPARE : SPARE;
    this.margin = Math.max(site.policy.clearance, gapForError(situation, room === 'wary')) + this.#spare;
    this.mayAskApproval = mayAskApproval;
    const near = this.space.encounters(this.shape, standing(this.start), this.margin, this.isClosed);
    this.#startMargin = Math.max(
      TOUCH,
      Math.min(this.margin - this.#spare / 2, ...[...near.values()].map(({ gap }) => gap)),
    );
  }

  readonly isClosed = (region: Region): boolean =>
    region.kind === 'approval' ? !this.mayAskApproval : isBarred(region, this.situation.identity.role);

  isFree(motion: Motion): boolean {
    if (this.#avoided.length > 0) {
      const { pieces } = new CentreLine(motion.from, [{ motion }]);
      if (holdingsNear(pieces, this.#avoided).length > 0) return false;
    }
    const margin = this.#marginAt(motion.from);
    const { clearance } = this.situation.site.policy;
    const near = this.space.encounters(this.shape, motion, Math.max(margin, clearance), this.isClosed);
    return [...near].every(
      ([region, { gap }]) => !isWithin(gap, needsClearance(region) ? Math.max(margin, clearance) : margin),
    );
  }

  canTurnAt(place: Point | Pose): boolean {
    return this.space.isClear(
      [place[0], place[1]],
      this.shape.radius + Math.max(this.margin - this.#spare / 2, this.#marginAt(place)),
      this.isClosed,
    );
  }

  /** How far to drive straight from a pose, in one direction, until there is room to turn. */
  straightExit(from: Pose, direction: 1 | -1): number | undefined {
    for (let span = 0; span <= MAX_STRAIGHT_EXIT; span += STEP) {
      const ahead = direction * span;
      if (this.canTurnAt([from[0] + ahead * Math.cos(from[2]), from[1] + ahead * Math.sin(from[2])])) {
        return this.isFree({ ...standing(from), distance: ahead }) ? span : undefined;
      }
    }
    return undefined;
  }

  #marginAt(place: Point | Pose): number {
    return distance(place, this.start) === 0 ? this.#startMargin : this.margin;
  }
}
