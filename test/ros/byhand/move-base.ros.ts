// Needs real move_base with move_base.yaml, and the robot started with --cancel-actions /move_base.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import seedrandom from 'seedrandom';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseSite } from '../../../adapters/files/site.ts';
import { connectRos } from '../../../src/app/connect.ts';
import { openBridge } from '../../../src/app/open.ts';
import { auditLog } from '../../../src/audit/audit.ts';
import { placed, polygonGap } from '../../safety/support/brute-force.ts';
import { box } from '../../safety/support/scene.ts';
import { until } from './client.ts';
import { Relay } from './relay.ts';
import { STATUS, TestRobot, url } from './robot.ts';

const TRIPS = Number(process.env.MOVE_BASE_TRIPS ?? 0);
const SEED = process.env.MOVE_BASE_SEED ?? '1';
const CORRIDOR = 0.25;
const CELL = 0.1;
/** move_base knows nothing of these. The lane between them is as narrow as a corridor can have it. */
const LANE = { x: 2.5, half: 0.82 };
const KEEP_OUTS = [
  box('west', 0.2, 0.2, LANE.x - LANE.half, 5.8, { kind: 'keepout' }),
  box('east', LANE.x + LANE.half, 0.2, 4.6, 5.8, { kind: 'keepout' }),
];
const ROOM = {
  version: 1,
  bounds: [
    [0, 0],
    [8, 6],
  ],
  obstacles: [box('rack', 5.6, 1, 6.4, 4)],
  robots: [{ id: 'picker-1', pose: [LANE.x, 1, 0] }],
};

let robot: TestRobot;
let profile: string;
let beat: NodeJS.Timeout;
/** How far to the east move_base believes that things are. */
let shift = 0;

const header = (frame_id, at = 0) => ({ frame_id, stamp: { secs: Math.floor(at), nsecs: Math.floor((at % 1) * 1e9) } });
const UPRIGHT = { x: 0, y: 0, z: 0, w: 1 };

/** The room as move_base has it, with something that is not there. A finer map would stall rosbridge. */
function publishMap(isPhantom = (_x, _y) => false) {
  const [width, height] = [8 / CELL, 6 / CELL];
  const data = Array.from({ length: width * height }, (_, cell) => {
    const [x, y] = [((cell % width) + 0.5) * CELL, (Math.floor(cell / width) + 0.5) * CELL];
    const isRack = x > 5.6 && x < 6.4 && y > 1 && y < 4;
    return isRack || isPhantom(x, y) || Math.min(x, y, 8 - x, 6 - y) < CELL ? 100 : 0;
  });
  const info = { resolution: CELL, width, height, origin: { orientation: UPRIGHT } };
  robot.client.publish('/map', { header: header('stack_map'), info, data });
}

/** One trip on a bridge of its own, with all that the robot truly did. `meddle` runs beside it. */
async function trip(start, action, { zones = [], phantom = undefined, meddle = async () => {}, via = url } = {}) {
  shift = 0;
  await robot.reset(start);
  publishMap(phantom);
  const site = parseSite({ ...ROOM, zones });
  const log = mkdtempSync(join(process.env.PICKBRIDGE_HOME, 'log-'));
  const bridge = await openBridge({ site, log, ...(await connectRos({ url: via, site, profile })) });
  // What the scan showed while the robot was being put back is still marked.
  await robot.client.call('/move_base/clear_costmaps');
  // Until its next update, move_base would plan on an empty map.
  await sleep(700);
  const proposing = bridge.propose({ action: { type: 'navigate', ...action } }, { name: 'olga', role: 'operator' });
  const [result] = await Promise.all([proposing, meddle()]).finally(() => bridge.close());
  const end = await robot.freshTruth();
  const truths = robot.client.messages('/test_robot/truth').map(({ data }) => JSON.parse(data));
  const poses = truths.filter(({ epoch }) => epoch === end.epoch).map(({ pose }) => pose);
  const { footprint } = site.site.robots[0];
  const gaps = poses.flatMap((pose) => zones.map(({ polygon }) => polygonGap(placed(pose, footprint), polygon)));
  const { findings } = await auditLog(log);
  return { ...result, end, poses, findings, gap: Math.min(...gaps), clearance: site.site.policy.clearance };
}

function offPath([x, y], corners) {
  const gaps = corners.slice(1).map(([bx, by], index) => {
    const [ax, ay] = corners[index];
    const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2);
    const share = Math.min(1, Math.max(0, along));
    return Math.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay));
  });
  return Math.min(...gaps);
}

const widest = (poses, corners) => Math.max(...poses.map((pose) => offPath(pose, corners)));
const underWay = (y) => until('the robot to be under way', () => robot.truth.pose[1] > y);
const goalsLeft = () => robot.client.latest(STATUS).servers[0].goals;
const report = (name, { outcome, reason, effect }, figures) =>
  console.log(
    name,
    outcome,
    effect?.cause ?? '',
    `(${reason})`,
    JSON.stringify({ steered: effect?.steered, ...figures }),
  );

const UP_THE_LANE = [[LANE.x, 1, Math.PI / 2], { path: [[LANE.x, 5]], speed: 0.7 }];
const rounds = Array.from({ length: TRIPS }, (_, index) => index);

describe.skipIf(TRIPS === 0)('real move_base', () => {
  beforeAll(async () => {
    robot = await TestRobot.open();
    const { client } = robot;
    profile = join(process.env.PICKBRIDGE_HOME, 'profile.json');
    const navigation = { stack: 'move_base', corridor: CORRIDOR };
    writeFileSync(profile, JSON.stringify({ version: 1, name: 'move-base', guard: true, people: {}, navigation }));
    client.send({ op: 'advertise', topic: '/map', type: 'nav_msgs/OccupancyGrid', latch: true });
    client.send({ op: 'advertise', topic: '/tf', type: 'tf2_msgs/TFMessage' });
    client.subscribe(STATUS, 'std_msgs/String', { throttle_rate: 200 });
    publishMap();
    beat = setInterval(() => {
      const transform = { translation: { x: -shift, y: 0, z: 0 }, rotation: UPRIGHT };
      const stamped = { header: header('map', Date.now() / 1000 + 0.2), child_frame_id: 'stack_map', transform };
      client.publish('/tf', { transforms: [stamped] });
    }, 100);
    await until('move_base', () => client.latest(STATUS)?.servers?.[0]?.ready, 50);
  });
  afterAll(() => {
    clearInterval(beat);
    robot?.close();
  });

  test.each(rounds)('arrives on trip %d', async (round) => {
    const random = seedrandom(`arrive ${SEED} ${round}`);
    const between = (least, most) => least + (most - least) * random();
    const step = ([x, y], yaw, length) => [x + length * Math.cos(yaw), y + length * Math.sin(yaw)];
    // Across the middle of the free floor. Every other path has a bend.
    const [yaw, bend] = [between(-Math.PI, Math.PI), round % 2 ? between(0.3, 0.9) * Math.sign(random() - 0.5) : 0];
    const middle = [between(2.4, 2.6), between(2.5, 3.5)];
    const [start, goal] = [step(middle, yaw, -between(1.2, 1.5)), step(middle, yaw + bend, between(1.2, 1.5))];
    const path = bend ? [middle, goal] : [goal];
    const result = await trip([...start, yaw + between(-0.5, 0.5)], { path, speed: between(0.4, 0.8) });
    const { outcome, effect, end, poses, findings } = result;
    const [miss, off] = [Math.hypot(end.pose[0] - goal[0], end.pose[1] - goal[1]), widest(poses, [start, ...path])];
    report(`trip ${round}`, result, {
      miss,
      off,
      length: offPath(start, [middle, goal]) + offPath(goal, [start, middle]),
    });
    expect([outcome, effect.limits, end.collisions, findings]).toEqual(['verified', 'enforced', [], []]);
    expect(effect.steered).toBeGreaterThan(1.5);
    expect(miss).toBeLessThan(0.05);
    expect(off).toBeLessThan(CORRIDOR);
  });

  test.each(rounds)('is stopped when it is led off on trip %d', async (round) => {
    const random = seedrandom(`stray ${SEED} ${round}`);
    const [side, at, size] = [Math.sign(random() - 0.5), 1.4 + 0.6 * random(), random()];
    // Either it plans round something that is not there, or its localization jumps.
    const phantom = (x, y) => Math.abs(y - at - 1.3) < 0.1 && side * (x - LANE.x) < 0.3 + 0.4 * size;
    const meddle = async () => {
      await underWay(at);
      shift = side * (0.9 + 0.6 * size);
    };
    const result = await trip(...UP_THE_LANE, { zones: KEEP_OUTS, ...(round % 2 ? { meddle } : { phantom }) });
    const { outcome, effect, end, poses, findings, gap, clearance } = result;
    const off = Math.max(...poses.map(([x]) => Math.abs(x - LANE.x)));
    report(`stray ${round}`, result, { off, gap, clearance, speed: effect?.peak.speed });
    expect([outcome, effect.cause, effect.limits, findings]).toEqual(['failed', 'corridor', 'enforced', []]);
    expect(end.velocity).toEqual([expect.closeTo(0, 2), expect.closeTo(0, 2)]);
    expect(gap).toBeGreaterThan(clearance);
    expect(off).toBeLessThan(CORRIDOR);
    await until('the goal to end', () => goalsLeft() === 0, 2);
  });

  test.each([1, 2, 3])('is stopped when it begins a recovery, round %d', async () => {
    const result = await trip(...UP_THE_LANE, { phantom: (_, y) => Math.abs(y - 4) < 0.1 });
    report('recovery', result, { yaw: result.end.pose[2] });
    expect(result.effect).toMatchObject({ cause: 'recovery', detail: expect.stringContaining('recovery behaviour') });
  });

  test.each(['cut', 'stall', 'cut', 'stall', 'cut', 'stall'])(
    'loses its goal to the guard after a %s',
    async (fault) => {
      const relay = await Relay.open(url);
      let [faultAt, stopped, goals] = [];
      const meddle = async () => {
        await underWay(1.9);
        await until('speed', () => robot.truth.velocity[0] > 0.3);
        faultAt = Date.now() / 1000;
        relay.stall();
        if (fault === 'cut') relay.cut();
        await sleep(2000);
        [stopped, goals] = [await robot.freshTruth(), goalsLeft()];
        relay.thaw();
        await sleep(2000);
      };
      const result = await trip(...UP_THE_LANE, { meddle, via: relay.url }).finally(() => relay.close());
      report(fault, result, { ms: Math.round(1000 * (stopped.brakedAt - faultAt)) });
      expect([result.outcome, goals, result.end.drivenAt]).toEqual(['unknown', 0, stopped.drivenAt]);
      expect(stopped.brakedAt).toBeGreaterThan(faultAt);
      expect(stopped.brakedAt).toBeLessThan(faultAt + 0.3);
    },
  );
});
