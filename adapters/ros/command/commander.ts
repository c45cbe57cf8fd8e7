import type { LinkFault, RobotLink } from '../../ports/link.ts';
import type { RosStack } from './stack.ts';

/** How commands reach one robot over one connection: through the guard, or straight to its controllers. */
export interface Commander extends Pick<RobotLink, 'drive' | 'moveArm' | 'grip' | 'halt'> {
  /** The robot's own navigation stack, if the profile names one. `halt` cancels its goal. */
  readonly stack?: RosStack;
  /** Called at 50 Hz, whatever the bridge is doing. */
  pulse(): void;
  /** Why commands may not be getting through, if there is a sign of it. */
  doubt(): string | undefined;
  /**
   * Asks the guard to let this action's goals run until the next `halt`. Call it until it gives true, and only then
   * send a goal. It gives false while an earlier goal has yet to end.
   */
  admit(action: string): boolean;
  onForce(): void;
  /** Stops what an earlier connection left running. */
  stopLeftovers(): void;
  /** The last words before the sockets close. */
  release(): void;
}

export type Report = (fault: LinkFault) => void;
