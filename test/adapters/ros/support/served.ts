import { onTestFinished } from 'vitest';
import { SimRobot } from '../../../../adapters/ros/sim/robot.ts';
import { serveRobot } from '../../../../adapters/ros/sim/server.ts';
import { startCli } from '../../../support/cli.ts';
import { makeTwin, OPEN_FLOOR, profileWith } from './rig.ts';

/** Tests in real time check what is said and done, not how fast, so a busy machine must not look like a stall. */
export const PATIENT = { connect: 30, fresh: 5, stall: 10, transform: 10, service: 10, goal: 10 };
export const patientProfile = (name = 'twin', changes = {}) => profileWith(name, { deadlines: PATIENT, ...changes });

/** The simulated robot on a real socket, in real time. */
export async function serveTwin({ server, version = 2, leaseTimeout } = {}) {
  const { site, twin } = makeTwin(OPEN_FLOOR);
  const [spec] = site.robots;
  const robot = new SimRobot({ body: twin, robot: spec, version, guard: true, leaseTimeout });
  const served = await serveRobot(robot, { host: '127.0.0.1', port: 0, server });
  onTestFinished(() => Promise.all([robot.stop(), served.close()]));
  return { url: served.url, spec, twin };
}

/** `pickbridge sim` on a free port. `stop` gives what it printed. */
export async function startSim(args, afterTest = onTestFinished) {
  const { child, output, done } = startCli(['sim', '--port', '0', ...args]);
  afterTest(() => void child.kill('SIGKILL'));
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', () => {
        const found = /on (ws:\/\/\S+)\n/.exec(output.stdout + output.stderr);
        if (found) resolve(found[1]);
      });
    }
    void done.then(({ stderr }) => reject(new Error(stderr)));
  });
  const stop = () => {
    child.kill('SIGINT');
    return done;
  };
  return { url, stop };
}
