import type { CartonBelief } from '../../../../adapters/ports/beliefs.ts';
import { distance } from '../../../../safety/geometry/plane.ts';
import { STOWED } from '../../../../safety/plan/body.ts';
import type { Identity, Point, Pose } from '../../../../safety/schema/basics.ts';
import type { Carton } from '../../../../safety/schema/site.ts';
import { gentlePick, judgeAt } from '../../../planning/built-in/docks.ts';
import type { Situation } from '../../../planning/built-in/surroundings.ts';
import type { Bridge } from '../../../runtime/bridge.ts';
import { TOUCH_KINDS } from '../environment.ts';
import { touchOf } from './touches.ts';

export interface KnownCarton extends Carton, Pick<CartonBelief, 'presence' | 'observed'> {
  distance: number;
  isInView: boolean;
  /** Worked out only for a carton in view. */
  belief?: CartonBelief;
  /** Only for one that the authority would let the arm go to from here. */
  movesAt?: Record<string, number>;
}

/** All that the picker sees and believes at one moment, as far as the policy shows it to an identity. */
export interface Outlook extends Situation {
  seconds: number;
  pose: Pose | undefined;
  isArmOut: boolean;
  people: Point[];
  /** The nearest first. The load is not among them. */
  cartons: KnownCarton[];
}

export function situationOf(bridge: Bridge, identity: Identity): Situation {
  const { journal, robot, disclosure } = bridge;
  const { world } = journal;
  const state = disclosure.view([identity.role]).state(world.state(robot.snapshot().readings));
  return { site: world.site, robot: world.robot, state, identity };
}

/** For a carton that the identity is shown. */
export function beliefOn(bridge: Bridge, identity: Identity, carton: string): CartonBelief {
  return bridge.grounding(identity, { carton, most: 1 }).cartons[0] as CartonBelief;
}

export function outlookOf(bridge: Bridge, identity: Identity): Outlook {
  const situation = situationOf(bridge, identity);
  const { readings, cartons, abilities } = situation.state;
  const { observation, people, grounding } = bridge.journal.world;
  const pose = readings.base?.pose;
  const seen = new Set(abilities.camera ? observation?.cartons.map(({ id }) => id) : []);
  const known = cartons.map((carton): KnownCarton => {
    const away = distance(carton.pose, pose ?? situation.robot.pose);
    const placed = { ...carton, ...grounding.presence.of(carton), distance: away, isInView: seen.has(carton.id) };
    if (!placed.isInView) return placed;
    const belief = beliefOn(bridge, identity, carton.id);
    if (!pose || judgeAt(situation, pose, gentlePick(carton)).verdict === 'deny') return { ...placed, belief };
    const chances = TOUCH_KINDS.map((kind) => [kind, touchOf(bridge, identity, kind, belief).chance]);
    return { ...placed, belief, movesAt: Object.fromEntries(chances) };
  });
  return {
    ...situation,
    seconds: observation?.at ?? 0,
    pose,
    isArmOut: (readings.arm?.extension ?? 0) > STOWED,
    people,
    cartons: known.sort((a, b) => a.distance - b.distance),
  };
}
