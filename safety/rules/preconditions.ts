import { isGripping, SEEN_STOWED, STOWED, seenExtension } from '../plan/body.ts';
import { holdReadings, isArmIn, unstowedJoint } from '../plan/own-arm.ts';
import { movesArm, movesBase } from '../schema/action.ts';
import type { Violation } from '../schema/verdict.ts';
import { bayNamed } from '../space/racks.ts';
import { atMost, type Rule, shown } from './case.ts';
import { cartonNamed } from './known-cartons.ts';
import { ageLimit, isFresh } from './readiness.ts';

export const targetRule: Rule = ({ site, state, action }) => {
  if (action.type === 'place' && !bayNamed(site, action.bay)) {
    const message = `the site has no bay "${action.bay}"`;
    return [{ rule: 'state.unknownBay', subject: action.bay, value: 'unknown', limit: 'a bay of the site', message }];
  }
  if (!('target' in action) || state.load?.id === action.target) return [];
  const subject = action.target;
  if (!cartonNamed(state.cartons, subject)) {
    const message = `no carton "${subject}" is known to stand in the warehouse`;
    return [{ rule: 'state.unknownTarget', subject, value: 'unknown', limit: 'a known carton', message }];
  }
  return [];
};

/** The arm goes where a carton is believed to be, so a robot that can look must see it there. */
export const sightRule: Rule = ({ site, state, action, now }) => {
  if ((action.type !== 'probe' && action.type !== 'pick') || !state.abilities.camera) return [];
  const { camera } = state.readings;
  const isRecent = camera !== undefined && isFresh(now - camera.at, ageLimit('camera', site.policy.maxReadingAge));
  if (isRecent && camera.inView.includes(action.target)) return [];
  const message = `the camera does not show ${action.target}`;
  return [{ rule: 'state.unseen', subject: action.target, value: 'not in view', limit: 'in view', message }];
};

export const gripperRule: Rule = ({ state, action }) => {
  if (!movesBase(action) && !movesArm(action)) return [];
  const { load } = state;
  const { arm, ownArm: own } = state.readings;
  const { ownArm } = state.abilities;
  // A stow lets go of nothing, and what the gripper's sensors say on the way settles nothing.
  if (ownArm && action.type === 'retract' && !(own && isArmIn(ownArm, own.joints))) return [];
  const wrong = (value: string, limit: string, message: string): Violation[] => [
    { rule: 'state.gripper', subject: 'gripper', value, limit, message },
  ];
  const holds = ownArm ? holdReadings(ownArm, state.readings) : [arm !== undefined && isGripping(arm)];
  if (load && holds.includes(false)) {
    return wrong('empty', load.id, `the gripper has lost ${load.id}; a person must find it and reconcile`);
  }
  // `retract` lets go of whatever it holds by mistake, which it must not do over the deck.
  if (!load && holds.includes(true) && (action.type !== 'retract' || !arm || arm.extension < 0)) {
    return wrong('something unknown', 'empty', 'the gripper holds something that is not known as its load');
  }
  if (action.type === 'place') return load ? [] : wrong('empty', 'a carton', 'there is nothing to place');
  if (load && movesArm(action) && action.type !== 'retract') {
    return wrong(load.id, 'empty', `the gripper already holds ${load.id}`);
  }
  return [];
};

export const ownArmStowedRule: Rule = ({ state: { abilities, readings, load }, action }) => {
  const moves = movesBase(action) || (movesArm(action) && action.type !== 'retract');
  if (!abilities.ownArm || !readings.ownArm || !moves) return [];
  const found = unstowedJoint(abilities.ownArm, readings.ownArm.joints, load !== undefined);
  if (!found) return [];
  const [value, limit] = [shown(found.position), found.span.join(' to ')];
  const message = `the arm must be retracted first: ${found.joint} is at ${value}, and is stowed from ${limit}`;
  return [{ rule: 'state.armOut', subject: found.joint, value, limit, message }];
};

export const stowedRule: Rule = ({ robot, state, action }) => {
  const { arm, camera } = state.readings;
  const mayStartExtended = action.type === 'retract' || action.type === 'place';
  if (!arm || mayStartExtended || !(movesBase(action) || movesArm(action))) return [];
  const what = 'the arm must be retracted first:';
  if (arm.extension <= STOWED)
    return atMost(
      'state.armOut',
      'arm',
      seenExtension(robot, camera),
      SEEN_STOWED,
      `${what} the camera sees it out, and`,
      'm',
    );
  return atMost('state.armOut', 'arm', arm.extension, STOWED, `${what} its extension`, 'm');
};
