import { shown } from '../../../safety/rules/case.ts';
import type { AuditPass, PassContext } from '../pass.ts';
import { CLEARLY_MOVING } from './standstill.ts';

/**
 * Holds each receipt's tightest command against ISO/TS 15066's separation, worked out apart from the monitor's. It
 * leaves out the time to react, so a sound monitor passes it with room to spare.
 */
export function checkSeparation({ findings }: PassContext): AuditPass {
  return {
    family: 'authority',
    record(effect, { world }) {
      if (effect.type !== 'effect' || !world.run.abilities.people) return;
      const { seq, separation, nearestPerson } = effect;
      const { margin, speed: walking } = world.site.policy.people;
      if (separation) {
        const { distance, speed } = separation;
        const needed = margin + (speed / world.robot.braking) * (walking + speed / 2);
        const what = `The base was told to drive at ${shown(speed)} m/s with a person ${shown(distance)} m away`;
        if (distance < needed) findings.add('authority.separation', seq, `${what}. That takes ${shown(needed)} m.`);
      }
      if (nearestPerson && nearestPerson.distance < margin && nearestPerson.speed > CLEARLY_MOVING.speed) {
        const { distance, speed } = nearestPerson;
        findings.note(
          `Record ${seq}: a person came within ${shown(distance)} m while the base still moved at ${shown(speed)} m/s. The margin is ${margin} m.`,
        );
      }
    },
  };
}
