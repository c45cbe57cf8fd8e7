import type { Capsule, Holding } from '../../safety/fleet/capsule.ts';
import type { CentreLine } from '../../safety/fleet/centre-line.ts';

/** Where another robot stands, or will come to rest. */
export interface Berthed extends Pick<Holding, 'robot' | 'space' | 'box'> {
  /** Whether it is latched or lost, so that no wish can move it. */
  isStuck: boolean;
}

/** The space that a waiting robot needs others to leave. Of two, the lower rank goes first. */
export interface Wish extends Pick<Holding, 'robot' | 'space' | 'box'> {
  rank: number;
}

/** What the built-in planner knows of the other robots of a fleet, and tells them. None of it binds the authority. */
export interface Lanes {
  /** What the others hold at this moment. */
  holdings(): readonly Holding[];
  berthed(): Berthed[];
  /** What is left of the others' drives. With a line, only where they would meet it head on. */
  drives(against?: CentreLine): Capsule[];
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
