import type { Proposal, StepReport } from '../../adapters/ports/planner.ts';
import { decide } from '../../safety/decide.ts';
import { distance } from '../../safety/geometry/plane.ts';
import { approachOf, SEARCH } from '../../safety/plan/stroke.ts';
import type { Forces } from '../../safety/plan/terms.ts';
import type { Action } from '../../safety/schema/action.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { assumedAt } from '../world/assumed.ts';
import { isInBay, weightOf } from '../world/cartons.ts';
import { wayToBay } from './deliver.ts';
import { cartonDocks, gentlePick, hopefully, judgeAt } from './docks.ts';
import { chiefObjection, GiveUp, type Job, type Steps } from './job.ts';
import { straightMove } from './manoeuvre.ts';
import { resistance } from './resistance.ts';
import { inSlices } from './slices.ts';
import { poseOf, Surroundings } from './surroundings.ts';
import { drive, getClear, stowArm } from './travel.ts';

const PROBE = { tap: 0.002, lift: 0.01 } as const;
/** A first lift uses this much more than the claimed weight, in share and in newtons. */
const HEADROOM = { share: 1.3, force: 5 } as const;
const TYPICAL_FRICTION = 0.4;
const MOST_LOOKS = 2;
const MOST_MISSES = 2;
const BACK_AWAY = 0.3;

/** Gets one carton onto the deck: drive up, inspect, probe, lift with little force, then with all that is permitted. */
export class Fetch {
  readonly #job: Job;
  readonly #bay: Bay;
  /** Docks at which it has not worked. */
  readonly #spent: Pose[] = [];
  /** The forces that the bay's zones allow: a carton lifted with more could not be set down. */
  #atBay: Forces | undefined;
  #looks = 0;
  #misses = 0;
  #probe: StepReport | undefined;

  constructor(job: Job, bay: Bay) {
    this.#job = job;
    this.#bay = bay;
  }

  get #carton(): Carton {
    const { state, task } = this.#job.context;
    const carton = state.cartons.find(({ id }) => id === task.carton);
    if (!carton) throw new GiveUp('failed', `${task.carton} is no longer in the warehouse`);
    return carton;
  }

  /** Ends with the carton as the load, or having seen that it stands in its bay already. */
  async *run(): Steps<'held' | 'in its bay'> {
    const job = this.#job;
    for (;;) {
      yield* stowArm(job);
      if (job.context.state.load) return 'held';
      if (!(yield* this.#approach()) || !(yield* this.#inspect())) continue;
      if (isInBay(this.#bay, this.#carton)) return 'in its bay';
      if (!this.#isWellPlaced()) job.setback(`${this.#carton.id} is not where it was thought to be`);
      else if (yield* this.#firstContact()) yield* this.#lift();
    }
  }

  /** Whether the arm can take the carton from here, near enough to its middle to carry it. */
  #isWellPlaced(): boolean {
    const { context } = this.#job;
    const [carton, pose] = [this.#carton, poseOf(context)];
    const { contact, load } = approachOf(context.robot, pose, carton);
    const isCentred = Math.abs(load.grasp[1]) <= Math.min(...carton.size) / 4;
    const isInReach = contact <= context.robot.arm.reach - SEARCH / 2;
    return (
      !this.#isSpent(pose) && isCentred && isInReach && judgeAt(context, pose, gentlePick(carton)).verdict !== 'deny'
    );
  }

  #isSpent(pose: Pose): boolean {
    return this.#spent.some((spent) => distance(spent, pose) < 0.4);
  }

  async *#approach(): Steps<boolean> {
    const job = this.#job;
    const carton = this.#carton;
    const isHere = this.#isWellPlaced();
    const found = await inSlices(hopefully(job.context, (situation) => cartonDocks(situation, carton)));
    if (found.docks.length === 0 && !isHere) {
      const why = chiefObjection(found.objections) ?? 'there is no room for the robot beside it';
      throw new GiveUp(
        this.#looks > 0 ? 'failed' : 'refused',
        `${carton.id} cannot be reached from any permitted place: ${why}`,
      );
    }
    const here = isHere ? [{ pose: poseOf(job.context), penalty: 0 }] : [];
    const docks = [...here, ...found.docks.filter(({ pose }) => !this.#isSpent(pose))];
    if (docks.length === 0)
      throw new GiveUp('failed', `${carton.id} could not be seen or gripped from any side that the robot can reach`);
    if (!isInBay(this.#bay, carton)) this.#atBay ??= await wayToBay(job, carton, docks, this.#bay);
    if (isHere) return true;
    yield* getClear(job);
    return (yield* drive(job, docks, carton.id)) !== undefined;
  }

  async *#inspect(): Steps<boolean> {
    const job = this.#job;
    const { id } = this.#carton;
    const { checks, reason } = yield* job.act({
      action: { type: 'inspect', target: id },
      why: 'see where it really stands',
    });
    const isInView = checks?.[0]?.observed;
    if (isInView === true || !job.context.state.abilities.camera) return true;
    job.setback(reason);
    // Someone in front of the camera, or a camera that was quiet, says nothing about the carton.
    if (isInView !== false || job.context.people.some((person) => distance(person, this.#carton.pose) < 1.5))
      return false;
    this.#looks += 1;
    this.#spent.push(poseOf(job.context));
    if (this.#looks < MOST_LOOKS) return false;
    throw new GiveUp(
      'failed',
      `${id} is not where the inventory has it: the camera did not find it from ${MOST_LOOKS} sides`,
    );
  }

  /** The action with its forces brought down to what the authority allows here. */
  #permitted(action: Action): Action {
    const { site, robot, state, identity } = this.#job.context;
    const assumed = assumedAt(state, robot, poseOf(this.#job.context), [this.#carton.id]);
    return decide(site, { state: assumed, identity, action, now: 0 }).suggestion ?? action;
  }

  #probeProposal(): Proposal {
    const { id: target, mass } = this.#carton;
    const { maxForce, maxProbeDistance } = this.#job.context.site.policy;
    const lift = { type: 'probe', target, kind: 'lift', distance: Math.min(PROBE.lift, maxProbeDistance) } as const;
    const { maxForce: cap } = this.#permitted({ ...lift, maxForce: maxForce.probe }) as { maxForce: number };
    const weight = mass === undefined ? undefined : weightOf(mass);
    if (weight !== undefined && weight + HEADROOM.force <= cap) {
      return {
        action: { ...lift, maxForce: Math.min(cap, lowForce(weight)) },
        why: 'a low-force lift shows whether it is free',
      };
    }
    const action = { type: 'probe', target, distance: Math.min(PROBE.tap, maxProbeDistance), maxForce: cap };
    const isTooHeavyToSlide = weight !== undefined && TYPICAL_FRICTION * weight > cap;
    return { action, ...(isTooHeavyToSlide && { forecast: { moved: 0 } }), why: 'a tap shows whether it is free' };
  }

  async *#firstContact(): Steps<boolean> {
    if (this.#probe) return true;
    const report = yield* this.#job.act(this.#probeProposal());
    if (report.effect?.cause === 'force') yield* stowArm(this.#job);
    else if (!this.#wasCarriedOut(report)) return false;
    this.#probe = report;
    return true;
  }

  async *#lift(): Steps<void> {
    const job = this.#job;
    const { id: target, mass } = this.#carton;
    const { policy } = job.context.site;
    const most = {
      maxForce: Math.min(policy.maxForce.lift, this.#atBay?.lift ?? Infinity),
      gripForce: Math.min(policy.maxForce.grip, this.#atBay?.grip ?? Infinity),
    };
    const limit = this.#permitted({ type: 'pick', target, ...most }) as typeof most;
    const low = mass === undefined ? limit.maxForce / 2 : lowForce(weightOf(mass));
    const gripFor = (pull: number): number =>
      Math.min(limit.gripForce, Math.ceil((0.7 * pull) / job.context.robot.arm.padFriction));
    let report: StepReport | undefined;
    for (const maxForce of low < limit.maxForce ? [low, limit.maxForce] : [limit.maxForce]) {
      const why =
        maxForce < limit.maxForce
          ? 'lift with little more than its claimed weight'
          : 'lift with all the force permitted';
      report = yield* job.act({ action: { type: 'pick', target, maxForce, gripForce: gripFor(maxForce) }, why });
      if (job.context.state.load) return;
      // The monitor's stop at the force limit is the carton resisting, on an arm that was slow to halt.
      if (report.effect?.cause === 'force') {
        yield* stowArm(job);
        continue;
      }
      if (!this.#wasCarriedOut(report)) return;
      if (report.effect?.cause !== 'resisted') return this.#missed(report);
    }
    yield* this.#backAway();
    throw new GiveUp('failed', resistance(report as StepReport, this.#probe, job.context.robot.arm.padFriction));
  }

  /** Whether the arm did its part. If our own arm is at fault, that is said, and nothing is concluded of the carton. */
  #wasCarriedOut({ effect, reason }: StepReport): boolean {
    if (effect?.cause === 'arm' || effect?.cause === 'goal') {
      throw new GiveUp(
        'failed',
        `the robot's arm is at fault, or something is in its way (${reason}); that says nothing about ${this.#carton.id}`,
      );
    }
    if (effect?.status === 'completed' || effect?.status === 'failed') return true;
    this.#job.setback(reason);
    if (!effect || effect.cause === 'obstacle') this.#spent.push(poseOf(this.#job.context));
    return false;
  }

  #missed({ reason }: StepReport): void {
    this.#misses += 1;
    if (this.#misses > 1) this.#spent.push(poseOf(this.#job.context));
    if (this.#misses > MOST_MISSES) throw new GiveUp('failed', `${this.#carton.id} could not be taken: ${reason}`);
  }

  async *#backAway(): Steps<void> {
    const around = new Surroundings(this.#job.context);
    if (!around.isFree({ from: around.start, distance: -BACK_AWAY, turn: 0 })) return yield* getClear(this.#job);
    yield* this.#job.act({ action: straightMove(around, around.start, -BACK_AWAY), why: 'back away from it' });
  }
}

function lowForce(weight: number): number {
  return Math.ceil(HEADROOM.share * weight + HEADROOM.force);
}
