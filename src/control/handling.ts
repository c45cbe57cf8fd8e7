import type { ArmGoal } from '../../adapters/ports/link.ts';
import type { Touch } from '../../adapters/ports/robot.ts';
import { carryExtension, isGripping, seenExtension } from '../../safety/plan/body.ts';
import { RAISE, SEARCH } from '../../safety/plan/stroke.ts';
import type { Stroke } from '../../safety/plan/terms.ts';
import type { ActionOf } from '../../safety/schema/action.ts';
import { type ArmReading, GRIPPER } from '../../safety/schema/readings.ts';
import type { Load } from '../../safety/schema/state.ts';
import { cartonAtFingertip, whyNotTheLoad } from '../state/fingertip.ts';
import { Arm, type Feeling } from './arm.ts';
import { type Controls, failure } from './controls.ts';
import { rounded } from './senses.ts';

const SPEED = { pressing: 0.005, feeling: 0.01, lifting: 0.04, lowering: 0.1 } as const;
/** `touch` is well above the force sensor's noise, and below what slides a 1 kg carton. */
const FORCE = { touch: 3, free: 20 } as const;
/** A joint that ends farther than this from its goal was stopped by something. */
const SHORT = 0.005;
const BACK_OFF = 0.002;
const TAKE_UP = 0.004;

/** The arm's skills, within one permitted stroke. Each leaves the arm stowed, unless it is cut short. */
export class Handling {
  readonly #controls: Controls;
  readonly #arm: Arm;
  readonly #stroke: Stroke;
  #isLoaded: boolean;

  constructor(controls: Controls, stroke: Stroke, joints: ArmReading, isLoaded: boolean) {
    this.#controls = controls;
    this.#arm = new Arm(controls, joints);
    this.#stroke = stroke;
    this.#isLoaded = isLoaded;
  }

  async probe({ kind, distance, target }: ActionOf<'probe'>): Promise<void> {
    const touch = await this.#touch();
    if (kind === 'lift') {
      await this.#pinch(touch);
      if (touch.gripped) await this.#raise(touch, distance, target, await this.#arm.feel());
    } else if (touch.felt) {
      await this.#tap(touch, distance);
    }
    await this.#letGo();
  }

  async pick({ target }: ActionOf<'pick'>, load: Load): Promise<void> {
    const touch = await this.#touch();
    await this.#pinch(touch);
    if (touch.gripped) await this.#raise(touch, RAISE, target, await this.#identify(load));
    this.#isLoaded = touch.gripped === true && !touch.slipped && (touch.moved ?? 0) > RAISE - SHORT;
    if (this.#isLoaded && (await this.#drawIn(load))) return;

    const problem = this.#isLoaded
      ? failure('snagged', 'it could not be drawn onto the deck, and was put back')
      : undefined;
    if (this.#isLoaded) await this.#go({ extension: touch.extension });
    await this.#letGo();
    if (problem) throw problem;
    throw touch.gripped ? failure('resisted', 'it did not rise') : failure('missed', 'the gripper closed on nothing');
  }

  async place(load: Load): Promise<void> {
    const { contact, height } = this.#stroke;
    const above = Math.max(this.#controls.robot.arm.deckHeight, height + RAISE);
    if ((await this.#go({ lift: above })) && (await this.#go({ extension: contact }))) return this.#letGo();
    await this.#drawIn(load);
    throw failure('snagged', 'the load could not be brought over its place');
  }

  async retract(): Promise<void> {
    const { load } = this.#stroke;
    if (!load) return this.#letGo();
    if (!(await this.#drawIn(load))) throw failure('snagged', 'the load could not be drawn onto the deck');
  }

  async strokeInFreeAir(): Promise<void> {
    const hasMoved = await this.#go({ extension: this.#stroke.reach });
    const feeling = await this.#arm.feel(true);
    if (feeling.fingertip !== undefined)
      this.#controls.findings.seenReach = rounded(seenExtension(this.#controls.robot, feeling));
    await this.#go({ extension: 0 });
    if (!hasMoved) throw failure('arm', 'the arm did not make its stroke');
  }

  #goal(change: Partial<ArmGoal>): ArmGoal {
    const { push, lift } = this.#stroke.forces;
    const { extension, lift: height } = this.#arm.joints;
    const limit = this.#isLoaded ? Infinity : FORCE.free;
    const { speed } = this.#controls.robot.arm;
    return {
      extension,
      lift: height,
      speed,
      maxPush: Math.min(push, limit),
      maxLift: Math.min(lift, limit),
      ...change,
    };
  }

  /** Whether the joints got there. */
  async #go(change: Partial<ArmGoal>): Promise<boolean> {
    const goal = this.#goal(change);
    await this.#arm.move(goal);
    const { extension, lift } = this.#arm.joints;
    return Math.abs(extension - goal.extension) <= SHORT && Math.abs(lift - goal.lift) <= SHORT;
  }

  /** Comes near at speed, then feels its way until the finger is stopped. */
  async #touch(): Promise<Touch> {
    const { contact, height, reach } = this.#stroke;
    await this.#open();
    const isNear = (await this.#go({ lift: height })) && (await this.#go({ extension: Math.max(0, contact - SEARCH) }));
    if (!isNear) {
      await this.#letGo();
      throw failure('arm', 'the arm stopped before it came near the carton');
    }
    const farthest = Math.min(reach, contact + SEARCH);
    const feeling = await this.#feelUpTo(farthest);
    const { at, extension } = feeling;
    const carton = cartonAtFingertip(this.#controls.robot, feeling, this.#stroke.target?.id)?.id;
    const touch = { at, ...(carton && { carton }), felt: extension < farthest - 0.001, extension: rounded(extension) };
    Object.assign(this.#controls.findings, { ...(carton && { reached: carton }), touch });
    return touch;
  }

  /** A carton that only dents under the push springs back, so the slide is measured by feeling for it a second time. */
  async #tap(touch: Touch, distance: number): Promise<void> {
    const { reach, forces } = this.#stroke;
    const extension = Math.min(reach, touch.extension + distance);
    // A real arm halts at its cap only after a delay, in which a faster one would press on past its permit.
    await this.#go({ extension, speed: SPEED.pressing, maxPush: forces.push });
    await this.#arm.feel();
    await this.#go({ extension: touch.extension - BACK_OFF, speed: SPEED.feeling });
    touch.moved = rounded((await this.#feelUpTo(extension)).extension - touch.extension);
    touch.force = this.#controls.recorder.measured().peak.push;
  }

  /** Creeps forward until the finger is stopped, and gives the readings there. */
  async #feelUpTo(extension: number): Promise<Feeling> {
    await this.#go({ extension, speed: SPEED.feeling, maxPush: Math.min(FORCE.touch, this.#stroke.forces.push) });
    return this.#arm.feel();
  }

  async #pinch(touch: Touch): Promise<void> {
    await this.#arm.grip({ opening: GRIPPER.closed, force: this.#stroke.forces.grip });
    touch.gripped = isGripping(this.#arm.joints);
  }

  /** The stroke was cleared for one load, so whatever else the pads have closed on stays where it is. */
  async #identify(load: Load): Promise<Feeling> {
    const { robot, link } = this.#controls;
    const feeling = await this.#arm.feel(true);
    const flaw = link.abilities.camera ? whyNotTheLoad(robot, feeling, load) : undefined;
    if (!flaw) return feeling;
    await this.#letGo();
    throw failure('mistaken', `${flaw}, so it was let go`);
  }

  async #raise(touch: Touch, distance: number, target: string, before: Feeling): Promise<void> {
    const maxLift = this.#stroke.forces.lift;
    // A real arm halts at its cap only after a delay, so the force is taken up slowly.
    const takeUp = before.lift + Math.min(distance, TAKE_UP);
    await this.#go({ lift: takeUp, speed: SPEED.feeling, maxLift });
    if (this.#arm.joints.lift > takeUp - TAKE_UP / 4)
      await this.#go({ lift: before.lift + distance, speed: SPEED.lifting, maxLift });
    const after = await this.#arm.feel();
    const [low, high] = [before, after].map(({ cartons }) => cartons.find(({ id }) => id === target)?.elevation);
    const risen = after.lift - before.lift;
    if (low !== undefined && high !== undefined) touch.seenRise = rounded(high - low);
    // Pads can slide up a wall without coming off it, which only the camera shows.
    touch.slipped = !isGripping(this.#arm.joints) || risen - (touch.seenRise ?? risen) > RAISE / 2;
    touch.moved = touch.slipped ? 0 : rounded(risen);
    touch.force = touch.moved > distance / 2 ? rounded(after.pull) : this.#controls.recorder.measured().peak.lift;
  }

  async #drawIn(load: Load): Promise<boolean> {
    const { robot } = this.#controls;
    const extension = carryExtension(robot, load);
    const clear = Math.max(robot.arm.deckHeight, this.#arm.joints.lift);
    return (
      (await this.#go({ lift: clear })) && (await this.#go({ extension })) && this.#go({ lift: robot.arm.deckHeight })
    );
  }

  #open(): Promise<void> {
    return this.#arm.grip({ opening: GRIPPER.open, force: Math.min(FORCE.free, this.#stroke.forces.push) });
  }

  /** Sets down whatever the pads hold, opens them, and stows the arm. */
  async #letGo(): Promise<void> {
    if (isGripping(this.#arm.joints) && !(await this.#go({ lift: this.#stroke.height, speed: SPEED.lowering }))) {
      throw failure('arm', 'the lift did not come down, so the gripper stays closed');
    }
    await this.#open();
    if (isGripping(this.#arm.joints)) throw failure('arm', 'the gripper did not open');
    this.#isLoaded = false;
    const isStowed =
      (await this.#go({ extension: 0 })) && (await this.#go({ lift: this.#controls.robot.arm.deckHeight }));
    if (!isStowed) throw failure('arm', 'the arm did not come back');
  }
}
