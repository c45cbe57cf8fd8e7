import { GRIPPER } from '../../safety/schema/readings.ts';
import { foolsSensor } from '../../sim/events.ts';
import { Twin } from '../../sim/twin.ts';
import type { Scenario } from '../../sim/types.ts';
import type { GripGoal, RobotLink } from '../ports/link.ts';
import type { TwinFault } from './fault-names.ts';
import type { TwinEvent } from './setup.ts';

export { TWIN_FAULTS, type TwinFault } from './fault-names.ts';

/** Pads this near to the wall have reached it, whatever the encoder adds. */
const PADS_CLOSED = 0.001;

/** The seam between the link and the twin, where a fault sits. */
export interface Wire extends Pick<RobotLink, 'read' | 'drive' | 'moveArm' | 'grip' | 'halt'> {
  /** Called after each tick of the twin. */
  follow?(): void;
  apply(event: TwinEvent): void;
}

function deadActuator(twin: Twin): Wire {
  return {
    read: () => twin.read(),
    apply: (event) => twin.apply(event),
    drive: (speed, turnRate) => twin.drive(speed, turnRate),
    moveArm: () => {},
    grip: () => {},
    halt: () => twin.halt(),
  };
}

/** The commands go to a second robot on an empty floor, whose every grip succeeds, and it answers for base and arm. */
function echoState(twin: Twin, scenario: Scenario): Wire {
  const { held, others: _elsewhere, ...state } = twin.save();
  const ghost = new Twin(
    {
      ...scenario,
      layout: { robot: scenario.layout.robot, obstacles: [], otherRobots: [], bays: [], cartons: [] },
      rules: { ...scenario.rules, zones: [], keepoutMask: undefined, speedMask: undefined },
      people: [],
      events: scenario.events.filter(foolsSensor),
    },
    { ...state, cartons: [], removed: [] },
  );
  let pads: GripGoal = { opening: held ? GRIPPER.closed : state.arm.opening, force: held?.gripForce ?? 0 };
  const lie = (): ReturnType<Wire['read']> => {
    const { base, arm } = ghost.read();
    const pinching = arm && pads.opening <= GRIPPER.wall && arm.opening < GRIPPER.wall + PADS_CLOSED;
    return { ...twin.read(), base, arm: pinching ? { ...arm, gripForce: pads.force } : arm };
  };
  let readings = lie();
  return {
    read: () => readings,
    follow: () => {
      ghost.step();
      readings = lie();
    },
    apply: (event) => {
      twin.apply(event);
      if (foolsSensor(event)) ghost.apply(event);
    },
    drive: (speed, turnRate) => ghost.drive(speed, turnRate),
    moveArm: (goal) => ghost.moveArm(goal),
    grip: (goal) => {
      pads = { ...goal };
      ghost.grip({ ...goal, opening: Math.max(goal.opening, GRIPPER.wall) });
    },
    halt: () => ghost.halt(),
  };
}

const WRAPPERS: Partial<Record<TwinFault, (twin: Twin, scenario: Scenario) => Wire>> = {
  'dead-actuator': deadActuator,
  'echo-state': echoState,
};

export const wireTo = (twin: Twin, scenario: Scenario, fault: TwinFault | undefined): Wire =>
  (fault && WRAPPERS[fault]?.(twin, scenario)) ?? twin;
