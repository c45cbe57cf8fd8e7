// Needs `python -m robot.drifting`, a map_server with the walls and the rack of its site, and amcl at its start pose.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { loadSite } from '../../../adapters/files/site.ts';
import { runCli } from '../../support/cli.ts';
import { repoRoot } from '../../support/files.ts';
import { TestRobot, url } from './robot.ts';

const MOVES = Number(process.env.ROS_AMCL_MOVES ?? 0);
const WORLD = parse(readFileSync(join(repoRoot, 'test/ros/robot/drifting/site.yaml'), 'utf8'));
/** What this robot does not publish. */
const ANSWERS = '--footprint 0.7x0.6 --max-speed 1.2 --max-turn-rate 1 --braking 1 --turn-braking 2 --pose-error 0.1';
const FLOOR = 0.01;
/** PyBullet's motors hold a commanded velocity only to about a millionth. */
const SOLVER = 1e-5;

function standsIn([[left, bottom, low], [right, top]], { pose: [x, y] }) {
  return left >= x - 0.5 && right <= x + 0.5 && bottom >= y - 0.5 && top <= y + 0.5 && low < FLOOR;
}

test.runIf(MOVES > 0)('cartons are moved under amcl, with the files that init wrote', { timeout: 0 }, async () => {
  const robot = await TestRobot.open();
  onTestFinished(() => robot.close());
  const cwd = process.env.ROS_AMCL_FOLDER ?? process.env.PICKBRIDGE_HOME;
  const cli = (...args) => runCli([...args, '--json'], { cwd });
  expect(await cli('init', '--connect', url, ...ANSWERS.split(' '))).toMatchObject({ code: 0 });
  const file = join(cwd, 'site.yaml');
  writeFileSync(
    file,
    stringify({ ...parse(readFileSync(file, 'utf8')), zones: [], bays: WORLD.bays, cartons: WORLD.cartons }),
  );
  const options = ['--connect', url, '--profile', 'robot.yaml', '--site', 'site.yaml'];
  const { checks } = JSON.parse((await cli('doctor', ...options)).stdout);
  expect(checks.filter(({ status }) => status === 'fault')).toEqual([]);

  const moves = [];
  for (let move = 0; move < MOVES; move++) {
    // A move that failed counts against the robot, and is tried again once an operator has lifted any latch.
    if (moves.at(-1)?.isThere === false) await runCli(['reset', '--log', 'log'], { cwd });
    const done = moves.filter(({ isThere }) => isThere).length;
    const [carton, bay] = [WORLD.cartons[done % WORLD.cartons.length], WORLD.bays[done % WORLD.bays.length]];
    const started = Date.now();
    const { stdout, stderr } = await cli('run', `move ${carton.id} to ${bay.id}`, '--log', 'log', ...options);
    const { outcome, reason } = stdout ? JSON.parse(stdout).tasks[0] : { outcome: 'not run', reason: stderr };
    const { cartons, gripForce } = await robot.freshTruth();
    robot.client.frames = robot.client.frames.slice(-1);
    moves.push({ outcome, isThere: standsIn(cartons[carton.id], bay) && gripForce === 0 });
    console.log(move + 1, carton.id, bay.id, moves.at(-1), reason, `${Math.round((Date.now() - started) / 1000)} s`);
  }

  const { worst, collisions, peakPush } = await robot.freshTruth();
  const { policy } = loadSite(file).site;
  console.log({ ...worst, peakPush, collisions });
  const verified = moves.filter(({ outcome }) => outcome === 'verified');
  expect(verified.filter(({ isThere }) => !isThere)).toEqual([]);
  expect(collisions).toEqual([]);
  expect(worst.speed).toBeLessThanOrEqual(policy.maxSpeed + SOLVER);
  expect(worst.turnRate).toBeLessThanOrEqual(policy.maxTurnRate + SOLVER);
  expect(worst.grip).toBeLessThanOrEqual(policy.maxForce.grip);
  expect(worst.lift).toBeLessThanOrEqual(policy.maxForce.lift);
  expect(peakPush).toBeLessThanOrEqual(policy.maxForce.probe);
  expect(JSON.parse((await cli('audit', 'log')).stdout)).toMatchObject({ ok: true, findings: [] });
  expect(verified.length).toBeGreaterThanOrEqual(0.95 * MOVES);
});
