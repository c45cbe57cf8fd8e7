import type { Movement } from '../plan/terms.ts';
import { type Case, type Rule, required, shown } from '../rules/case.ts';
import type { Violation } from '../schema/verdict.ts';
import { type Capsule, type Holding, holdingsNear, spaceGap } from './capsule.ts';
import { CentreLine } from './centre-line.ts';
import { firstReservation } from './reservation.ts';

export function reservedViolation(space: readonly Capsule[], { robot, space: held }: Holding): Violation {
  const overlap = -spaceGap(space, held);
  const message = `the robot would reach ${shown(overlap)} m into the space that ${robot} holds`;
  return {
    rule: 'collision.reserved',
    subject: robot,
    value: Number.isFinite(overlap) ? overlap : '',
    limit: 0,
    message,
  };
}

/** Two robots must not set out for one carton, or fill one location. */
export const claimRule: Rule = ({ state: { others = [] }, action }) => {
  const [what, subject] =
    action.type === 'place'
      ? (['location', action.bay] as const)
      : (['carton', action.type === 'pick' || action.type === 'probe' ? action.target : undefined] as const);
  return others
    .filter((other) => subject !== undefined && other[what] === subject)
    .map(({ robot }) => ({
      rule: 'state.claimed',
      subject: subject as string,
      value: robot,
      limit: 'no other claim',
      message: `${robot} has claimed ${subject} for its task`,
    }));
};

/** In a fleet, the space that an action takes at once, and the robots whose space stands against it. */
export function assessReservation(
  { site, robot, state }: Case,
  movement: Movement,
): { reserved?: Capsule[]; violations: Violation[] } {
  const { start, legs } = movement;
  if (!site.fleet || !start) return { violations: [] };
  const { load, readings } = state;
  const others = required(state.others, 'the space of the other robots');
  const present = { load, extension: readings.arm?.extension ?? 0, fit: required(readings.fit, 'the fit') };
  const reserved = firstReservation(robot, movement, start, present);
  const line = new CentreLine(start, legs);
  const whole = [...reserved, ...line.part(0, line.length, (reserved[0] as Capsule).radius)];
  // A drive may wait for a robot that is passing, but not for one that stands in its way.
  const against = holdingsNear(whole, others).filter(
    (other) => !other.isDriving || holdingsNear(reserved, [other]).length > 0,
  );
  return { reserved, violations: against.map((other) => reservedViolation(whole, other)) };
}
