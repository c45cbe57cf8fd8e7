import type { LinkFault, RobotLink } from '../../ports/link.ts';

/** How commands reach one robot over one connection: through the guard, or straight to its controllers. */
export interface Commander extends Pick<RobotLink, 'drive' | 'moveArm' | 'grip' | 'halt'> {
  /** Called at 50 Hz, whatever the bridge is doing. */
  pulse(): void;
  /** Why commands may not be getting through, if there is a sign of it. */
  doubt(): string | undefined;
  onForce(): void;
  /** Stops what an earlier connection left running. */
  stopLeftovers(): void;
  /** The last words before the sockets close. */
  release(): void;
}

export type Report = (trouble: LinkFault) => void;
