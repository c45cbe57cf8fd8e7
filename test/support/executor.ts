import { VelocityExecutor } from '../../src/control/velocity-executor.ts';

/** The executor of a bridge that runs one in process. The bridge hands it to nobody, so it is caught in a call. */
export function executorOf(bridge) {
  const { prototype } = VelocityExecutor;
  const { now } = prototype;
  prototype.now = function itself() {
    return this;
  };
  try {
    return bridge.robot.now();
  } finally {
    prototype.now = now;
  }
}

export const linkOf = (bridge) => executorOf(bridge).senses.link;
