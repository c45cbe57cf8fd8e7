import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { repoRoot } from '../../support/files.ts';
import { Client, until, within } from './client.ts';

export const SITE = join(repoRoot, 'test/ros/robot/site.yaml');
export const url = process.env.ROSBRIDGE_URL;
if (!url) throw new Error('Set ROSBRIDGE_URL to the rosbridge in front of the test robot. See docs/architecture.md.');

const TRUTH = '/test_robot/truth';
const RESET = '/test_robot/reset';
const PEOPLE = '/detections/people';
export const STATUS = '/pickbridge/status';

/** What the PyBullet robot really does, over a socket of its own that no fault touches. */
export class TestRobot {
  static async open() {
    const robot = new TestRobot();
    const client = await Client.open(url);
    robot.client = client;
    client.subscribe(TRUTH, 'std_msgs/String');
    // The suite drives hard and unsupervised, so it must never be let loose on a real robot.
    await until(`${TRUTH}. Is ${url} the test robot?`, () => robot.truth);
    client.send({ op: 'advertise', topic: RESET, type: 'std_msgs/String' });
    client.subscribe(PEOPLE, 'vision_msgs/Detection3DArray', { throttle_rate: 10_000 });
    const { header } = await until('a stamp', () => client.messages(PEOPLE)[0]);
    robot.version = 'secs' in header.stamp ? 1 : 2;
    return robot;
  }

  get truth() {
    return this.client.latest(TRUTH);
  }

  /** A truth that was told after this call. The robot's clock is this machine's. */
  freshTruth() {
    const now = Date.now() / 1000;
    return until('a fresh truth', () => this.truth?.time > now && this.truth);
  }

  /** Puts everything back, with the robot at `pose` if one is given. */
  async reset(pose) {
    const epoch = randomUUID();
    this.client.frames = [];
    for (let tries = 0; tries < 20; tries++) {
      this.client.publish(RESET, { data: JSON.stringify({ epoch, pose }) });
      if (await within(1, () => this.truth?.epoch === epoch)) return;
    }
    throw new Error('the test robot did not reset');
  }

  close() {
    this.client.close();
  }
}
