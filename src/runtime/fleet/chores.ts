import type { Lanes } from '../../../adapters/ports/traffic.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import type { Identity, Pose } from '../../../safety/schema/basics.ts';
import type { Place } from '../../../safety/schema/site.ts';
import { asides } from '../../planning/built-in/asides.ts';
import { avoiding, leavesRoom, wishesBarred } from '../../planning/built-in/room.ts';
import { findRoute } from '../../planning/built-in/route.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import type { Situation } from '../../planning/built-in/surroundings.ts';
import type { Traffic } from '../../planning/traffic/traffic.ts';
import { chargeIn, chargersOf, LOW_WITHIN } from '../battery.ts';
import { isStuck, type Member, stateOf } from './member.ts';

/** The log shows by this name that nobody asked for the move. */
export const TRAFFIC: Identity = { name: 'traffic', role: 'planner' };
/** A robot goes to charge once it is within `low` of its reserve, and takes no job until it has `enough`. */
const CHARGE = { low: LOW_WITHIN, enough: 0.8 } as const;
/** Within this many metres, a robot is at its home or its charger. */
export const THERE = 0.3;
/** Seconds until a chore that has failed is tried again. */
const RETRY = 20;

interface Chore {
  pose: Pose;
  text: string;
}

/** What a robot does when it has no work: it gives way, charges, and goes home. */
export class Chores {
  readonly #traffic: Traffic;
  /** By robot, the charger that it has claimed. */
  readonly #chargers = new Map<string, Place>();
  /** The robots that have had to turn down a job for their batteries. */
  readonly #drained = new Set<string>();
  readonly #failedAt = new Map<string, number>();

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
  }

  /** Whether it has a charger, or waits for one, and so takes no job. */
  isCharging(member: Member): boolean {
    const { id, bridge, executor } = member;
    const { battery } = bridge.journal.world.robot;
    if (!battery || chargersOf(bridge.site).length === 0) return false;
    const { readings, now } = executor.snapshot();
    const charge = chargeIn(readings, now) ?? 1;
    if (charge >= CHARGE.enough || isStuck(member)) {
      this.#chargers.delete(id);
      this.#drained.delete(id);
    } else if (charge < battery.reserve + CHARGE.low) this.#drained.add(id);
    return this.#drained.has(id);
  }

  hasFailed({ id, executor }: Member): boolean {
    return executor.now() - (this.#failedAt.get(id) ?? -Infinity) < RETRY;
  }

  noteDrained({ id }: Member): void {
    this.#drained.add(id);
  }

  /** Does the most urgent one, if any is due. With `isDone` the robot has no more to do here, and goes home. */
  async next(member: Member, isDone: boolean, signal?: AbortSignal): Promise<boolean> {
    const { id, bridge, executor } = member;
    const { readings } = executor.snapshot();
    const pose = soundPose(readings);
    if (bridge.latches().length > 0 || this.hasFailed(member) || (!pose && isStuck(member))) return false;
    if (!pose || isStuck(member)) {
      // It has lost its pose or found it again, which only a look puts on record.
      await bridge.look();
      if (!pose || isStuck(member)) this.#failedAt.set(id, executor.now());
      return true;
    }
    const { world } = bridge.journal;
    const lanes = this.#traffic.lanesOf(id);
    const situation = { site: world.site, robot: world.robot, state: world.state(readings), identity: TRAFFIC };
    const chore = (await givingWay(situation, lanes)) ?? this.#errand(member, situation, lanes, isDone);
    if (!chore || distance(chore.pose, pose) < THERE || signal?.aborted) return false;
    const { outcome } = await bridge.run({ verb: 'go', pose: chore.pose }, TRAFFIC, { text: chore.text, signal });
    if (outcome !== 'verified') this.#failedAt.set(id, executor.now());
    return true;
  }

  #errand(member: Member, situation: Situation, lanes: Lanes, isDone: boolean): Chore | undefined {
    const { site, robot, state } = situation;
    const here = state.readings.base?.pose as Pose;
    const isFree = (pose: Pose): boolean => leavesRoom(situation, pose, [...lanes.berthed(), ...lanes.olderWishes()]);
    const isCharging = this.isCharging(member);
    if (isCharging && !this.#chargers.has(member.id)) {
      const claimed = new Set(this.#chargers.values());
      const [nearest] = chargersOf(site)
        .filter((each) => !claimed.has(each) && (distance(each.pose, here) < THERE || isFree(each.pose)))
        .sort((a, b) => distance(a.pose, here) - distance(b.pose, here));
      if (nearest) this.#chargers.set(member.id, nearest);
    }
    const charger = this.#chargers.get(member.id);
    if (charger) return { pose: charger.pose, text: `charge at ${charger.id}` };
    const isOnCharger = chargersOf(site).some(({ pose }) => distance(pose, here) < THERE);
    const isDue = isDone || isCharging || stateOf(member).isOutOfService || (isOnCharger && this.#drained.size > 0);
    return isDue && isFree(robot.pose) ? { pose: robot.pose, text: 'wait at its start pose' } : undefined;
  }
}

async function givingWay(situation: Situation, lanes: Lanes): Promise<Chore | undefined> {
  const [barred] = wishesBarred(situation, lanes.olderWishes());
  if (!barred) return undefined;
  const berthed = lanes.berthed();
  const { free: spots } = asides(situation, lanes);
  const route =
    (await inSlices(findRoute(avoiding(situation, berthed), spots))) ?? (await inSlices(findRoute(situation, spots)));
  // A robot that cannot turn has no route yet, and its task begins by getting clear.
  const pose = route?.destination.pose ?? spots[0]?.pose;
  return pose && { pose, text: `give way to ${barred.robot}` };
}
