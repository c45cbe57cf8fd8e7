import type { Abilities } from '../schema/abilities.ts';
import { type Action, movesArm, movesBase, usesForce } from '../schema/action.ts';
import { poseSchema } from '../schema/basics.ts';
import type { Sensor } from '../schema/readings.ts';
import { snapshotSchema } from '../schema/state.ts';
import type { Violation } from '../schema/verdict.ts';
import { atMost, type Rule } from './case.ts';

/** Below these, the base counts as standing. */
export const AT_REST = { speed: 0.02, turnRate: 0.05 } as const;

/** A stamp may be this far ahead of the clock, which was read a moment earlier. */
const EARLY = 0.05;

/** The readings without which an action cannot be watched. */
export function sensorsFor(action: Action, abilities: Abilities): Sensor[] {
  if (action.type === 'inspect') return ['base'];
  if (!movesBase(action) && !movesArm(action)) return [];
  const sensors: Sensor[] = ['base', 'scan'];
  if (abilities.people) sensors.push('people');
  if (abilities.arm) sensors.push('arm');
  if (abilities.ownArm) sensors.push('ownArm');
  if (abilities.force && (movesArm(action) || abilities.ownArm?.evidence.weight)) sensors.push('force');
  return sensors;
}

/** Cameras report more slowly than the sensors that guard a motion. */
export function ageLimit(sensor: Sensor, maxReadingAge: number): number {
  return sensor === 'camera' ? 4 * maxReadingAge : maxReadingAge;
}

export function isFresh(age: number, limit: number): boolean {
  return age >= -EARLY && age <= limit;
}

/** A pose beyond the range of a site file would drown the rules in rounding. */
const USABLE = { ...snapshotSchema.shape, base: snapshotSchema.shape.base.unwrap().extend({ pose: poseSchema }) };

export const freshnessRule: Rule = ({ site, state, action, now }) => {
  const limit = site.policy.maxReadingAge;
  return sensorsFor(action, state.abilities).flatMap((subject): Violation[] => {
    const reading = state.readings[subject];
    const fault = state.readings.faults?.[subject];
    if (!reading || !USABLE[subject].safeParse(reading).success) {
      const message = fault ? `the ${subject} reading is ${fault}` : `there is no usable ${subject} reading`;
      return [{ rule: 'state.missing', subject, value: 'none', limit: 'a finite reading', message }];
    }
    const value = now - reading.at;
    if (isFresh(value, limit)) return [];
    const message = `the ${subject} reading is ${fault ? `${fault}, and is ` : ''}${value.toFixed(2)} s old; it must be from the last ${limit} s`;
    return [{ rule: 'state.stale', subject, value, limit, message }];
  });
};

/** A pose that the scan contradicts is no ground for anything. A motion needs one that the scan has borne out. */
export const localizationRule: Rule = ({ site, state: { robot, readings }, action, now }) => {
  const { base, scan, fit } = readings;
  const moves = movesBase(action) || movesArm(action);
  const refused = (value: string, message: string): Violation[] => [
    { rule: 'state.localization', subject: robot, value, limit: 'fits', message },
  ];
  if (fit?.status === 'contradicted' && (moves || action.type === 'inspect')) return refused(fit.status, fit.reason);
  // Without those readings, another rule has the better reason.
  const isUnchecked =
    moves && fit?.status !== 'fits' && base && scan && isFresh(now - scan.at, site.policy.maxReadingAge);
  return isUnchecked ? refused('unknown', 'no recent scan has been held against the pose') : [];
};

export const latchRule: Rule = ({ state, action }) => {
  if (state.latch === undefined || !(movesBase(action) || movesArm(action))) return [];
  const message = `motion waits for an operator to reset: ${state.latch}`;
  return [{ rule: 'state.latched', subject: state.robot, value: state.latch, limit: 'no latch', message }];
};

export const restRule: Rule = ({ state, action }) => {
  const { base } = state.readings;
  if (!base || !(movesBase(action) || movesArm(action))) return [];
  const what = 'the base must stand before an action starts: its';
  return [
    ...atMost('state.moving', state.robot, Math.abs(base.speed), AT_REST.speed, `${what} speed`, 'm/s'),
    ...atMost('state.moving', state.robot, Math.abs(base.turnRate), AT_REST.turnRate, `${what} turn rate`, 'rad/s'),
  ];
};

export const abilityRule: Rule = ({ state: { abilities, robot }, action }) => {
  const lacks = (limit: string, why: string): Violation[] => [
    { rule: 'state.ability', subject: robot, value: 'none', limit, message: `${robot} cannot ${action.type}: ${why}` },
  ];
  if (movesArm(action) && abilities.ownArm) {
    if (action.type === 'probe' || action.type === 'selfCheck')
      return lacks('an arm that the bridge steers', 'its own servers move its arm, and only pick, place and stow');
    const { canStow, evidence } = abilities.ownArm;
    if (action.type === 'retract') return canStow ? [] : lacks('a stow', 'its profile has no ownArm.stow');
    const isBlind = evidence.detections && !abilities.camera;
    return isBlind ? lacks('detections', 'its profile asks for carton detections as evidence, and there are none') : [];
  }
  if (movesArm(action) && !abilities.arm) return lacks('an arm', abilities.armNote ?? 'it has no arm');
  if (usesForce(action) && !abilities.force) return lacks('a force reading', 'it has no force reading to hold a limit');
  return [];
};
