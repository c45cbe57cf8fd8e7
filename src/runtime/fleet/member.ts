import type { Executor } from '../../../adapters/ports/executor.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import type { RobotState } from '../../state/robot-state.ts';
import type { Bridge } from '../bridge.ts';
import type { TwinHost } from '../twin/host.ts';

/** One robot of a fleet. */
export interface Member {
  id: string;
  bridge: Bridge;
  executor: Executor;
  twin: TwinHost | undefined;
  /** Lets time pass on its clock. */
  pause(seconds: number): Promise<void>;
}

export function stateOf({ id, bridge }: Member): RobotState {
  return bridge.journal.world.robots.get(id) as RobotState;
}

/** Whether nothing can be expected to move it, since it is latched, or its last look gave no sound pose. */
export function isStuck(member: Member): boolean {
  const { latches, observation } = stateOf(member);
  return latches.length > 0 || !observation || !soundPose(observation.readings);
}
