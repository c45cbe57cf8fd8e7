import type { Capsule, Holding } from '../../safety/fleet/capsule.ts';
import type { Point } from '../../safety/schema/basics.ts';

/** Where another robot stands, or will come to rest. */
export interface Berthed extends Pick<Holding, 'robot' | 'space' | 'box'> {
  /** Whether it is latched or lost, so that no wish can move it. */
  isStuck: boolean;
  /** Whether it drives or uses its arm, and so may well leave without being asked. */
  isAtWork: boolean;
  /** For one that is under way: the metres that it has yet to go, and what it holds now. */
  approach?: { metres: number; held: readonly Capsule[] };
}

/** The space that a waiting robot needs others to leave. Of two, the lower rank goes first. */
export interface Wish extends Pick<Holding, 'robot' | 'space' | 'box'> {
  rank: number;
}

/** A place where people, things or a queue have lately cost the fleet's drives so many seconds. */
export interface HoldUp {
  at: Point;
  seconds: number;
}

/** What the built-in planner knows of the other robots of a fleet, and tells them. None of it binds the authority. */
export interface Lanes {
  /** What the others hold at this moment. */
  holdings(): readonly Holding[];
  berthed(): Berthed[];
  /** What is left of the others' drives. With a point, only where a robot that set off from there could meet them. */
  drives(from?: Point): Capsule[];
  /** What is left of the drives that cannot pass this robot where it stands. */
  drivesBehind(): Capsule[];
  holdUps(): readonly HoldUp[];
  /** The wishes that this robot has to give way to. */
  olderWishes(): Wish[];
  /** Its wish for the way to its goal. The rank is kept until it has arrived. Without a space, it is under way. */
  wish(space?: readonly Capsule[]): void;
  /** A second wish, for the room that it needs in order to give way to a wish of that rank. */
  wishFirst(space?: readonly Capsule[], before?: number): void;
  arrived(): void;
  /** Lets time pass on the robot's clock. */
  pause(seconds: number): Promise<void>;
}
