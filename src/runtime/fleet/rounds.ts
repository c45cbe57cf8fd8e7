import { firstStretch, judgeGrant } from '../../../safety/fleet/grant.ts';
import type { Neighbour } from '../../../safety/fleet/neighbours.ts';
import { placeErrorOf, standingRadius } from '../../../safety/fleet/reservation.ts';
import { distance, fromFrame } from '../../../safety/geometry/plane.ts';
import { moved, soundPose } from '../../../safety/localization/doubt.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import { stoppingDistance } from '../../../safety/plan/brakes.ts';
import type { Snapshot } from '../../../safety/schema/state.ts';
import { topSpeed } from '../../../safety/space/site-regions.ts';
import type { Trips } from '../../planning/traffic/trips.ts';
import { holdingOf } from '../../state/holdings.ts';
import { reasonOf } from '../../state/latches.ts';
import { type Member, stateOf } from './member.ts';

/** Robots that are farther apart than this, in metres, are not told of each other. */
const IN_SIGHT = 14;
/** Beyond twice its stopping distance, a robot holds this many metres ahead, for the time that a grant takes. */
const LEAD = 0.8;

interface Present {
  member: Member;
  now: number;
  readings: Snapshot;
}

function neighbourOf({ member, readings }: Present): Neighbour | undefined {
  const { base, arm, fit } = readings;
  if (!base || !fit || !soundPose(readings)) return undefined;
  const { robot, load } = member.bridge.journal.world;
  const { outline } = bodyShape(robot, load, arm?.extension ?? 0);
  // Other scans will show it where its own scan puts it.
  return { ...base, pose: moved(base.pose, fit.offset), outline, error: placeErrorOf(robot, fit) };
}

function introduce(presents: readonly Present[]): void {
  const known = presents.map(neighbourOf);
  for (const [index, { member, readings }] of presents.entries()) {
    const pose = readings.base?.pose;
    const isNear = (other: Neighbour | undefined, at: number): other is Neighbour =>
      at !== index && other !== undefined && pose !== undefined && distance(other.pose, pose) < IN_SIGHT;
    member.executor.meet(known.filter(isNear));
  }
}

/** Judging, reserving and appending are one synchronous act, so no other grant can come between. Gives whether there was one. */
function extend({ member, now, readings }: Present, trips: Trips): boolean {
  const { journal } = member.bridge;
  const { world } = journal;
  const { drive, load, latches } = stateOf(member);
  const { base, fit } = readings;
  if (!drive || !base || !fit || journal.log.fault) return false;
  const { permit, stretch: before } = drive;
  const { site, robot } = world;
  const others = world.others.map(holdingOf);
  const asked = trips.request(member.id, {
    now,
    pose: base.pose,
    people: (readings.people?.positions ?? []).map((person) => fromFrame(base.pose, person)),
    held: before ?? firstStretch(permit.terms),
    needed: standingRadius(robot, load, fit, readings.arm?.extension ?? 0),
    lead: LEAD + 2 * stoppingDistance(topSpeed(site, robot.id), robot),
    others,
  });
  if (typeof asked === 'string') member.executor.stop(asked);
  if (typeof asked !== 'object') return false;
  const state = { robot: robot.id, readings: { base, fit }, load, latch: reasonOf(latches), others };
  const stretch = judgeGrant(site, { terms: permit.terms, before, state, now, ...asked });
  if (typeof stretch === 'string') return false;
  journal.record({ type: 'grant', permit: permit.seq, now, readings: state.readings, ...stretch });
  return true;
}

/** Tells each robot where the others are, and grants the drives their next stretches. None is used before it is on disk. */
export async function makeRound(members: readonly Member[], trips: Trips): Promise<void> {
  const presents = members.map((member) => ({ member, ...member.executor.snapshot() }));
  introduce(presents);
  const isNew = presents.map((present) => extend(present, trips)).includes(true);
  const granted = members.map((member) => ({ member, ...stateOf(member) })).filter(({ drive }) => drive?.stretch);
  if (members[0]?.bridge.journal.log.fault) return;
  try {
    if (isNew) await members[0]?.bridge.journal.log.sync();
  } catch {
    // The log keeps its fault, and each robot stops within what it had.
    return;
  }
  // Sent each time, since a grant may have come before its drive began.
  for (const { member, drive, space } of granted)
    if (drive && space) member.executor.grant(drive.permit.terms.issuedAt, space);
}
