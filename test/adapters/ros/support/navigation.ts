import { onTestFinished } from 'vitest';
import { SimNavigation } from '../../../../adapters/ros/sim/navigation.ts';
import { openBridge } from '../../../../src/app/open.ts';
import { logOptions } from '../../../audit/support.ts';
import { scratchDir } from '../../../support/files.ts';
import { OPERATOR } from './bridge.ts';
import { OPEN_FLOOR, startRobot } from './rig.ts';

/** The path runs along y = 3. */
export const HALL = { ...OPEN_FLOOR, robots: [{ id: 'picker-1', pose: [1.5, 3, 0] }], bays: [] };
export const AHEAD = { type: 'navigate', path: [[5, 3]], speed: 0.6 };

/** The simulated robot with its navigation server. `track` is the twin's truth after each step. */
export function startNavigating({
  version = 2,
  guard = true,
  site = HALL,
  navigation,
  distro = 'jazzy',
  ...server
} = {}) {
  const section = version === 1 ? { stack: 'move_base' } : { stack: 'nav2', distro };
  const rig = startRobot({ version, guard, site, profile: { navigation: { ...section, ...navigation } } });
  const stack = new SimNavigation(rig.robot, rig.twin, { distro, ...server });
  const track = [];
  rig.robot.afterStep.push(() => {
    const { robot: pose, speed } = rig.twin.truth();
    track.push({ at: rig.clock.now(), pose, speed });
  });
  const goals = () =>
    rig.proxy.sent.filter(({ op, topic, action }) =>
      op === 'publish' ? topic === '/move_base/goal' : op === 'send_action_goal' && action === '/follow_path',
    );
  /** Calls back once, on the first step on which the robot is truly past `x`. */
  const past = (x, callback) => {
    let isDue = true;
    rig.robot.afterStep.push(() => {
      if (!isDue || track.at(-1).pose[0] < x) return;
      isDue = false;
      callback();
    });
  };
  const open = async () => {
    const link = await rig.connect();
    const bridge = await openBridge({ site: rig.loaded, link, log: scratchDir(), logOptions });
    onTestFinished(() => bridge.close());
    return { link, bridge, propose: (action = AHEAD) => bridge.propose({ action }, OPERATOR) };
  };
  const widest = () => Math.max(...track.map(({ pose }) => Math.abs(pose[1] - 3)));
  return { ...rig, stack, track, goals, past, open, widest, hasGoal: () => stack.trip !== undefined };
}
