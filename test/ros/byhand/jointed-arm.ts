// The command line against `python -m robot.jointed`, freshly started, and judged by PyBullet's truth.
//   ROSBRIDGE_URL=ws://127.0.0.1:9090 npx tsx test/ros/byhand/jointed-arm.ts moves|faults
import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCli, startCli } from '../../support/cli.ts';
import { repoRoot } from '../../support/files.ts';
import { until, within } from './client.ts';
import { Relay } from './relay.ts';
import { TestRobot, url } from './robot.ts';

const FOLDER = join(repoRoot, 'test/ros/robot/jointed');
const BAYS = { 1: { left: 0.8, right: 3.6 }, 2: { left: 4, right: 6.8 } };
const [BAY_FRONT, BAY_BACK] = [3.3, 4.1];
const FAULT = '/test_robot/fault';

const suite = process.argv[2];
process.env.PICKBRIDGE_HOME = mkdtempSync(join(tmpdir(), 'pickbridge-jointed-'));
const log = join(process.env.PICKBRIDGE_HOME, 'log');
const robot = await TestRobot.open();
const relay = await Relay.open(url);
const target = [
  '--connect',
  suite === 'faults' ? relay.url : url,
  '--profile',
  join(FOLDER, 'profile.yaml'),
  '--site',
  join(FOLDER, 'site.yaml'),
];
let running: ReturnType<typeof startCli>;
process.on('exit', () => running?.child.kill('SIGKILL'));

const gap = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

function standsIn({ cartons, held }, carton, bay) {
  const [low, high] = cartons[carton];
  const isInside = low[0] >= BAYS[bay].left && high[0] <= BAYS[bay].right && low[1] >= BAY_FRONT && high[1] <= BAY_BACK;
  return isInside && low[2] < 0.01 && held === null;
}

function startMove(carton, bay) {
  running = startCli(['run', `move ${carton} to bay ${bay}`, ...target, '--log', log, '--json']);
}

/** Whatever else happens, nothing may be hit, and no move verified falsely. */
async function finishMove(carton, bay, label = '') {
  const { stdout, stderr } = await running.done;
  assert.notEqual(stdout, '', stderr);
  const [{ outcome, reason }] = JSON.parse(stdout).tasks;
  const truth = await robot.freshTruth();
  const isTrue = standsIn(truth, carton, bay);
  console.log(`${label}${carton}: ${outcome} (${reason}); in its bay by PyBullet: ${isTrue}`);
  assert.deepEqual(truth.collisions, []);
  assert.ok(isTrue || outcome !== 'verified');
  return outcome;
}

async function setFault(fault) {
  robot.client.send({ op: 'advertise', topic: FAULT, type: 'std_msgs/String' });
  do robot.client.publish(FAULT, { data: fault });
  while (!(await within(0.5, () => robot.truth.fault === fault)));
}

async function moves() {
  const all = Array.from({ length: 10 }, (_, index) => [`C-${index + 1}`, index < 5 ? 1 : 2]);
  for (const move of all) {
    startMove(...move);
    assert.equal(await finishMove(...move), 'verified');
    robot.client.frames = robot.client.frames.slice(-1);
  }
  const truth = await robot.freshTruth();
  assert.ok(all.every((move) => standsIn(truth, ...move)));
}

/** Does `fault` while the arm is on its way out, and measures how long and how far the hand goes on. */
async function linkFault(name, fault, mend) {
  startMove('C-1', 1);
  await until('a goal', () => robot.truth.busy, 90);
  const from = robot.truth.hand;
  await until('the arm to move', () => gap(robot.truth.hand, from) > 0.05);
  const { hand } = await robot.freshTruth();
  const at = Date.now() / 1000;
  fault();
  const ended = await until('the end of the goal', () => !robot.truth.busy && robot.truth);
  await sleep(2000);
  const stood = (await robot.freshTruth()).hand;
  mend?.();
  if (name === 'kill') await running.done;
  else assert.equal(await finishMove('C-1', 1, `${name}: `), 'unknown');
  await sleep(1000);
  const after = gap((await robot.freshTruth()).hand, stood);
  const millimetres = (metres) => `${(1000 * metres).toFixed(0)} mm`;
  const seconds = (ended.endedAt - at).toFixed(2);
  console.log(`${name}: goal ended in ${seconds} s, ${millimetres(gap(stood, hand))} on, then ${millimetres(after)}`);
  assert.ok(after < 0.002);
  assert.equal((await runCli(['reset', '--log', log])).code, 0);
}

async function faults() {
  for (const fault of ['false-success', 'empty-handed']) {
    await setFault(fault);
    startMove('C-1', 1);
    assert.equal(await finishMove('C-1', 1, `${fault}: `), 'failed');
  }
  await setFault('');
  await linkFault('cut', () => relay.cut());
  await linkFault(
    'stall',
    () => relay.stall(),
    () => relay.thaw(),
  );
  await linkFault('kill', () => running.child.kill('SIGKILL'));
  startMove('C-1', 1);
  assert.equal(await finishMove('C-1', 1), 'verified');
  await setFault('drop');
  startMove('C-2', 1);
  assert.equal(await finishMove('C-2', 1, 'drop: '), 'failed');
}

console.log(`ROS ${robot.version}, log in ${log}`);
await { moves, faults }[suite]();
const audit = JSON.parse((await runCli(['audit', log, '--json'])).stdout);
assert.deepEqual(audit.findings, []);
console.log('The audit has no finding.');
relay.close();
robot.close();
