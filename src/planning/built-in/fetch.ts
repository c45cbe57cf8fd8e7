import { distance } from '../../../safety/geometry/plane.ts';
import { approachOf, SEARCH } from '../../../safety/plan/stroke.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';
import { isInBay } from '../../state/cartons.ts';
import { docksThatSuit, wayToBay } from './deliver.ts';
import { cartonDocks, gentlePick, hopefully, judgeAt } from './docks.ts';
import { Examination } from './examination.ts';
import { chiefObjection, GiveUp, type Job, type Steps } from './job.ts';
import { inSlices } from './slices.ts';
import { poseOf } from './surroundings.ts';
import { drive, getClear, stowArm } from './travel.ts';
import { goTo } from './visit.ts';

const MAX_LOOKS = 2;

/** Gets one carton onto the deck: drives up, inspects it, and hands over to the examination. */
export class Fetch {
  readonly #job: Job;
  readonly #id: string;
  readonly #bay: Bay;
  /** Docks at which it has not worked. */
  readonly #spent: Pose[] = [];
  /** The forces that the bay's zones allow: a carton lifted with more could not be set down. */
  #atBay: Forces | undefined;
  #looks = 0;
  readonly #examination: Examination;

  constructor(job: Job, id: string, bay: Bay) {
    this.#job = job;
    this.#id = id;
    this.#bay = bay;
    this.#examination = new Examination(job, () => this.#spent.push(poseOf(job.context)));
  }

  get #carton(): Carton {
    const carton = this.#job.context.state.cartons.find(({ id }) => id === this.#id);
    if (!carton) throw new GiveUp('failed', `${this.#id} is no longer in the warehouse`);
    return carton;
  }

  /** Ends with the carton as the load, or having seen that it stands in its bay already. */
  async *run(): Steps<'held' | 'in its bay'> {
    const { trial } = this.#job.context;
    try {
      if (trial?.probes === 0) yield* this.#examination.run();
      return yield* this.#fetch();
    } catch (error) {
      // In a trial, to fail is to call the carton fixed, and no other trouble must be taken for that.
      if (trial && error instanceof GiveUp && error !== this.#examination.lastWord)
        throw new GiveUp('abstained', error.message);
      throw error;
    }
  }

  async *#fetch(): Steps<'held' | 'in its bay'> {
    const job = this.#job;
    for (;;) {
      yield* stowArm(job);
      if (job.context.state.load) return 'held';
      if (!(yield* this.#approach()) || !(yield* this.#inspect())) continue;
      if (isInBay(this.#bay, this.#carton)) return 'in its bay';
      if (!this.#isWellPlaced()) job.setback(`${this.#carton.id} is not where it was thought to be`);
      else yield* this.#examination.run(this.#atBay);
    }
  }

  /** Whether the arm can take the carton from here, near enough to its middle to carry it. */
  #isWellPlaced(): boolean {
    const { context } = this.#job;
    const [carton, pose] = [this.#carton, poseOf(context)];
    const { contact, load } = approachOf(context.robot, pose, carton);
    // The authority alone knows where the robot's own arm reaches.
    const isOwn = context.state.abilities.ownArm !== undefined;
    const isCentred = isOwn || Math.abs(load.grasp[1]) <= Math.min(...carton.size) / 4;
    const isInReach = isOwn || contact <= context.robot.arm.reach - SEARCH / 2;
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
    const { trial } = job.context;
    if (isHere && trial) return true;
    const found = await inSlices(hopefully(job.context, (situation) => cartonDocks(situation, carton)));
    if (found.docks.length === 0 && !isHere) {
      yield* this.#checkSharedSlot();
      const why = chiefObjection(found.objections) ?? 'there is no room for the robot beside it';
      throw new GiveUp(
        this.#looks > 0 ? 'failed' : 'refused',
        `${carton.id} cannot be reached from any permitted place: ${why}`,
      );
    }
    const here = isHere ? [{ pose: poseOf(job.context), penalty: 0 }] : [];
    const untried = [...here, ...found.docks.filter(({ pose }) => !this.#isSpent(pose))];
    const docks = await inSlices(docksThatSuit(job.context, carton, untried, this.#bay));
    if (docks.length === 0) {
      const last = job.context.history.at(-1);
      const why = last?.verdict === 'deny' ? `: ${last.reason}` : '';
      throw new GiveUp(
        'failed',
        `${carton.id} could not be seen or gripped from any side that the robot can reach${why}`,
      );
    }
    if (!trial && !isInBay(this.#bay, carton)) this.#atBay ??= await wayToBay(job, carton, docks, this.#bay);
    if (isHere && docks[0] === here[0]) return true;
    yield* getClear(job);
    return (yield* drive(job, docks, carton.id)) !== undefined;
  }

  /** Two cartons cannot stand in one location, so a look at it shows which is there. */
  async *#checkSharedSlot(): Steps<void> {
    const [job, carton] = [this.#job, this.#carton];
    const { site, state } = job.context;
    const slot = slotAt(site, carton);
    const other = slot && state.cartons.find((each) => each !== carton && slotAt(site, each)?.id === slot.id);
    if (!other) return;
    yield* goTo(job, slot, slot.id);
    yield* job.act({ action: { type: 'inspect', target: carton.id }, why: `see what ${slot.id} holds` });
    throw new GiveUp('failed', `both ${carton.id} and ${other.id} are believed to be in ${slot.id}: reconcile them`);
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
    const slot = slotAt(job.context.site, this.#carton);
    if (slot && this.#looks < MAX_LOOKS) return false;
    if (slot) throw new GiveUp('failed', `${id} is not in ${slot.id}`);
    this.#spent.push(poseOf(job.context));
    if (this.#looks < MAX_LOOKS) return false;
    throw new GiveUp(
      'failed',
      `${id} is not where the inventory has it: the camera did not find it from ${MAX_LOOKS} sides`,
    );
  }
}
