import { personSchema, type TwinEvent, type TwinSetup } from '../../../adapters/twin/setup.ts';
import { distance, rectangle } from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import { isSolid } from '../../../safety/space/region.ts';
import { type Space, spaceOf } from '../../../safety/space/space.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import { firstState } from '../../state/assumed.ts';
import type { Dice } from './dice.ts';

type Person = TwinSetup['people'][number];

const BODY = new Shape([rectangle([0, 0, 0], [0.52, 0.52])]);
const TRIES = 60;
/** Faults fall within about the length of an episode, in seconds. */
const HORIZON = 160;

/** Finds places and straight walks on the open floor. */
export class Floor {
  readonly space: Space;
  readonly #site: Site;
  readonly #dice: Dice;

  constructor(site: Site, robot: RobotSpec, { events }: TwinSetup, dice: Dice) {
    const clutter = events.filter((event) => event.type === 'drop');
    this.space = spaceOf(site, { ...firstState(site, robot), occupied: clutter });
    this.#site = site;
    this.#dice = dice;
  }

  anywhere(): Point {
    const { minX, minY, maxX, maxY } = extentOf(this.#site);
    return [this.#dice.between(minX, maxX), this.#dice.between(minY, maxY)];
  }

  /** Some place that a person can walk to in a straight line, without crossing a bay, where cartons will come to stand. */
  walkFrom(from: Point | Pose, longest = 6): Point | undefined {
    for (let tries = 0; tries < TRIES; tries += 1) {
      const [yaw, span] = [this.#dice.angle(), this.#dice.between(1, longest)];
      const to: Point = [from[0] + span * Math.cos(yaw), from[1] + span * Math.sin(yaw)];
      const isOpen =
        this.space.encounters(BODY, { from: [from[0], from[1], yaw], distance: span, turn: 0 }, 0.01, isSolid).size ===
        0;
      if (isOpen && this.#site.bays.every(({ pose, size }) => distance(to, pose) > Math.max(...size))) return to;
    }
    return undefined;
  }
}

function personOn(floor: Floor, id: string, robot: RobotSpec, dice: Dice): Person | undefined {
  // Starting from the robot keeps people on floor that it can reach, and not inside a walled-off part.
  const walk: Point[] = [];
  for (let from: Point | Pose = robot.pose; walk.length < 10; ) {
    const to = floor.walkFrom(from);
    if (!to) return undefined;
    walk.push(to);
    from = to;
  }
  const first = walk.findIndex((place) => distance(place, robot.pose) > 2);
  if (first < 0) return undefined;
  const route = walk.slice(first, first + dice.whole(2, 5));
  const speed = dice.chance(0.5) ? 1.6 : dice.between(0.6, 1.6);
  const habit = dice.chance(0.6) ? { stepOutWithin: dice.between(1, 3) } : { startAt: dice.between(0, HORIZON) };
  // Each leaves in the end. One who paced beside the robot for ever would make its task infeasible.
  return personSchema.parse({
    id,
    route,
    speed,
    pause: dice.between(2, 12),
    leavesAfter: dice.between(15, 50),
    ...habit,
  });
}

function fault(dice: Dice): TwinEvent {
  const at = dice.between(1, HORIZON);
  if (dice.chance(0.65)) {
    const sensor = dice.oneOf(['base', 'scan', 'people', 'arm', 'force', 'camera'] as const);
    return {
      at,
      type: 'glitch',
      sensor,
      kind: dice.oneOf(['stale', 'missing', 'nan'] as const),
      seconds: dice.between(0.2, 3),
    };
  }
  if (dice.chance(0.5))
    return { at, type: 'veer', turnRate: dice.sign() * dice.between(0.03, 0.12), seconds: dice.between(0.5, 3) };
  const [yaw, span] = [dice.angle(), dice.between(0.12, 1.5)];
  return {
    at,
    type: 'poseJump',
    offset: [span * Math.cos(yaw), span * Math.sin(yaw), dice.between(-0.3, 0.3)],
    seconds: dice.between(0.1, 1.8),
  };
}

/** The site's own twin, with more people and with sensor faults. One robot in five has no people feed. */
export function withHazards(setup: TwinSetup, floor: Floor, robot: RobotSpec, dice: Dice): TwinSetup {
  const people = Array.from({ length: dice.whole(0, 3) }, (_, index) =>
    personOn(floor, `walker-${index + 1}`, robot, dice),
  );
  const events = Array.from({ length: dice.whole(0, 5) }, () => fault(dice));
  return {
    ...setup,
    people: [...setup.people, ...people.filter((person) => person !== undefined)],
    events: [...setup.events, ...events],
    peopleFeed: setup.peopleFeed && dice.chance(0.8),
  };
}
