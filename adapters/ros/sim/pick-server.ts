import { z } from 'zod';
import { boxOf, rectangle } from '../../../safety/geometry/plane.ts';
import { type ArmReading, GRIPPER } from '../../../safety/schema/readings.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { ArmGoal, RobotLink } from '../../ports/link.ts';
import { TYPES } from '../wire/dialect.ts';
import type { ActionServer, GoalHandle, Graph } from './graph.ts';
import type { PickFault } from './pick-faults.ts';

const NODE = '/picker';
/** How long a late cancel takes, in seconds. */
const LATE = 3;
/** A joint that gains less than this in so many seconds has been stopped by something. */
const STALL = { gain: 0.001, seconds: 0.4 } as const;
/** Where a load rides: its middle this far behind the front edge, and this far above the deck, so that it hangs. */
const CARRY = { back: 0.25, up: 0.02 } as const;
const RAISE = 0.04;
const NEAR = 0.015;
/** In newtons: what feels for a carton, and what moves the arm. */
const FORCE = { touch: 3, free: 20 } as const;

const forces = { max_force: z.number().positive(), grip_force: z.number().positive() };
const stowSchema = z.object(forces);
const cartonSchema = z.object({
  ...forces,
  target: z.object({ x: z.number(), z: z.number(), yaw: z.number() }),
  size: z.tuple([z.number(), z.number()]),
});

type CartonGoal = z.infer<typeof cartonSchema>;
/** Yields once for each step of the twin, and gives whether it got through. */
type Routine = Generator<void, boolean>;

export interface PickHost {
  graph: Graph;
  afterStep: (() => void)[];
  addServer(name: string, type: string, server: ActionServer): void;
}

/** Runs a goal as the call of a service, which answers as `std_srvs/Trigger` does. */
function answerOf(server: ActionServer, request: unknown): Promise<object> {
  return new Promise((resolve) => {
    const end = (message: string): void => resolve({ success: message === 'succeeded', message });
    if (server(request, { feedback: () => {}, end }) === undefined) end('malformed');
  });
}

/**
 * The simulated robot's own pick, place and stow, as actions and as services, with a load sensor and a barcode reader in its gripper.
 * They move the twin's arm by themselves, and know nothing of permits or people.
 */
export class PickServer {
  fault: PickFault | undefined;
  private running?: { routine: Routine; handle: GoalHandle; cancelAt: number };
  /** From the fingertip to the middle of the load. */
  private grasp = 0;

  constructor(
    host: PickHost,
    private readonly body: RobotLink,
    private readonly robot: RobotSpec,
  ) {
    const serve = <T>(name: string, type: string, schema: z.ZodType<T>, routine: (goal: T) => Routine): void => {
      const server: ActionServer = (message, handle) => {
        const goal = schema.safeParse(message).data;
        return goal && this.start(routine(goal), handle);
      };
      host.addServer(`${NODE}/${name}`, `pickbridge_sim/${type}`, server);
      host.graph.services.set(`${NODE}/call_${name}`, (request) => answerOf(server, request));
    };
    host.graph.services.set(`${NODE}/stop`, () => {
      this.cancel();
      return {};
    });
    serve('pick', 'Pick', cartonSchema, (goal) => this.pick(goal));
    serve('place', 'Place', cartonSchema, (goal) => this.place(goal));
    serve('stow', 'Stow', stowSchema, ({ max_force }) => this.stow(max_force));
    const publishLoad = host.graph.advertise(NODE, `${NODE}/loaded`, TYPES.flag);
    const publishCode = host.graph.advertise(NODE, `${NODE}/barcode`, TYPES.text);
    host.afterStep.push(() => {
      this.step();
      publishLoad(() => ({ data: this.isHolding }));
      const code = this.nearestCode();
      if (code !== undefined) publishCode(() => ({ data: code }));
    });
  }

  /** Runs a routine for whoever answers through the handle, and gives the way to cancel it. */
  private start(routine: Routine, handle: GoalHandle): () => void {
    this.end('aborted');
    const running = { routine, handle, cancelAt: Infinity };
    this.running = running;
    return () => this.running === running && this.cancel();
  }

  private cancel(): void {
    const { running } = this;
    if (running === undefined) return;
    if (this.fault === 'late-cancel') running.cancelAt = Math.min(running.cancelAt, this.body.read().now + LATE);
    else this.end('canceled');
  }

  private step(): void {
    const { running, fault } = this;
    if (running === undefined) return;
    if (this.body.read().now >= running.cancelAt) this.end('canceled');
    else if (fault === 'false-success') this.end('succeeded');
    else if (fault !== 'no-answer') {
      const { done, value } = running.routine.next();
      if (done) this.end(value ? 'succeeded' : 'aborted');
    }
  }

  private end(how: 'succeeded' | 'canceled' | 'aborted'): void {
    const { running } = this;
    if (running === undefined) return;
    this.running = undefined;
    this.body.halt();
    running.handle.end(how, {});
  }

  private get joints(): ArmReading {
    return this.body.read().arm ?? { at: 0, extension: 0, lift: 0, opening: 0 };
  }

  private get front(): number {
    return boxOf(this.robot.footprint).maxX;
  }

  private get isHolding(): boolean {
    return (this.joints.gripForce ?? 0) > 0;
  }

  /** The reader sees whichever label is close before the fingertip, held or not. */
  private nearestCode(): string | undefined {
    const tip = this.front + this.joints.extension;
    return this.body.read().camera?.cartons.find(({ pose, size }) => {
      const { minX, minY, maxY } = boxOf(rectangle(pose, size));
      return Math.abs(minX - tip) < 0.1 && minY < 0 && maxY > 0;
    })?.id;
  }

  private *pick({ target, size, max_force: lift, grip_force: grip }: CartonGoal): Routine {
    const contact = boxOf(rectangle([target.x, 0, target.yaw], size)).minX - this.front;
    yield* this.grip(GRIPPER.open, grip);
    if (!(yield* this.move({ lift: target.z })) || !(yield* this.move({ extension: contact - NEAR }))) return false;
    yield* this.move({ extension: contact + 2 * NEAR, speed: 0.02, maxPush: FORCE.touch });
    this.grasp = target.x - this.front - contact;
    yield* this.grip(GRIPPER.closed, grip);
    const hasRisen = this.isHolding && (yield* this.move({ lift: target.z + RAISE, speed: 0.05, maxLift: lift }));
    if (!hasRisen || this.fault === 'drop') yield* this.grip(GRIPPER.open, grip);
    return (yield* this.stow(lift)) && hasRisen;
  }

  private *place({ target, max_force: maxLift, grip_force: grip }: CartonGoal): Routine {
    const isDown =
      (yield* this.move({ lift: Math.max(this.joints.lift, target.z + RAISE), maxLift })) &&
      (yield* this.move({ extension: target.x - this.front - this.grasp })) &&
      (yield* this.move({ lift: target.z, speed: 0.1 }));
    if (!isDown) return false;
    yield* this.grip(GRIPPER.open, grip);
    return yield* this.stow(maxLift);
  }

  private *stow(maxLift: number): Routine {
    const lift = this.robot.arm.deckHeight + CARRY.up;
    if (!this.isHolding) return (yield* this.move({ extension: 0 })) && (yield* this.move({ lift }));
    return (
      (yield* this.move({ lift: Math.max(lift, this.joints.lift), maxLift })) &&
      (yield* this.move({ extension: -CARRY.back - this.grasp })) &&
      (yield* this.move({ lift }))
    );
  }

  private *move(change: Partial<ArmGoal>): Routine {
    const { extension, lift } = this.joints;
    const goal = { extension, lift, speed: this.robot.arm.speed, maxPush: FORCE.free, maxLift: FORCE.free, ...change };
    const left = (): number =>
      Math.abs(goal.extension - this.joints.extension) + Math.abs(goal.lift - this.joints.lift);
    // Told anew on each step, since whoever stops the twin's base halts its arm too.
    return yield* this.until(left, () => this.body.moveArm(goal));
  }

  private *grip(opening: number, force: number): Routine {
    return yield* this.until(
      () => Math.abs(opening - this.joints.opening),
      () => this.body.grip({ opening, force }),
    );
  }

  private *until(left: () => number, command: () => void): Routine {
    let best = { left: Infinity, at: 0 };
    while (left() > STALL.gain) {
      const { now } = this.body.read();
      if (left() < best.left - STALL.gain) best = { left: left(), at: now };
      if (now - best.at > STALL.seconds) return false;
      command();
      yield;
    }
    return true;
  }
}
