import type { RobotLink } from '../../../adapters/ports/link.ts';
import { WAITING } from '../../../adapters/ports/stack.ts';

export interface Gate {
  /** Asked before each command. One that is not admitted is dropped. */
  admits(): boolean;
  beforeTick(): void;
}

/** The same link, with a say in every command that could move the robot. */
export function gatedLink(link: RobotLink, gate: Gate): RobotLink {
  return {
    abilities: link.abilities,
    steppedClock: link.steppedClock,
    get connected() {
      return link.connected;
    },
    read: () => link.read(),
    image: link.image?.bind(link),
    tick() {
      gate.beforeTick();
      return link.tick();
    },
    drive: (speed, turnRate) => gate.admits() && link.drive(speed, turnRate),
    askStack: (route) => (gate.admits() && link.askStack?.(route)) || WAITING,
    moveArm: (goal) => gate.admits() && link.moveArm(goal),
    grip: (goal) => gate.admits() && link.grip(goal),
    skills: link.skills && {
      start: (goal) => gate.admits() && link.skills?.start(goal),
      isDone: () => link.skills?.isDone() === true,
    },
    halt: () => link.halt(),
    takeTrouble: () => link.takeTrouble(),
    close: () => link.close(),
  };
}
