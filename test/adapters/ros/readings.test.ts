import { describe, expect, it } from 'vitest';
import { Beams } from '../../../adapters/ros/sense/beams.ts';
import { toBase, toCamera, toScan } from '../../../adapters/ros/sense/convert.ts';
import { FrameTree } from '../../../adapters/ros/sense/frames.ts';
import { cartonsSchema, imageSchema } from '../../../adapters/ros/sense/messages.ts';
import { fromPose, IDENTITY, toPose } from '../../../adapters/ros/sense/transform.ts';
import { during, startLink, startRobot, TINY_SITE } from './support/rig.ts';

const ageOf = (link, sensor = 'base') => link.read().now - link.read()[sensor].at;
const near = (...values) => values.map((value) => expect.closeTo(value, 1));
const header = { stamp: { sec: 1, nanosec: 0 }, frame_id: 'base_link' };
const onTopic = (name, change) => (message) => (message.topic === name ? change(message.msg, message) : true);

function shiftStamp(stamp, seconds) {
  const time = stamp.sec + stamp.nanosec / 1e9 + seconds;
  Object.assign(stamp, { sec: Math.floor(time), nanosec: Math.floor((time % 1) * 1e9) });
}

describe('the age of a reading', () => {
  it('is its true age when a backlog arrives', async () => {
    const { link, proxy, clock } = await startLink({ profile: { deadlines: { stall: 5 } } });
    proxy.delay.down = 0.6;
    await clock.advance(3);
    for (const sensor of ['base', 'scan', 'arm', 'force', 'camera']) {
      expect(ageOf(link, sensor)).toBeGreaterThan(0.59);
      expect(ageOf(link, sensor)).toBeLessThan(0.7);
    }
  });

  it.each([true, false])('shows a delay that was there from the start (rosapi: %s)', async (rosapi) => {
    const { connect, proxy } = startRobot();
    proxy.delay.down = 0.6;
    proxy.rewrite.down = ({ op }) => rosapi || op !== 'service_response';
    await expect(connect({ shadow: true })).rejects.toThrow(/\/odom: its newest reading is 0\.6\d s old/);
  });

  it('grows while a stamp is repeated', async () => {
    const { link, proxy, clock } = await startLink();
    let first = null;
    proxy.rewrite.down = onTopic('/scan', (scan) => {
      first ??= scan.header.stamp;
      scan.header.stamp = first;
    });
    await clock.advance(0.6);
    expect(ageOf(link, 'scan')).toBeGreaterThan(0.5);
    expect(ageOf(link)).toBeLessThan(0.1);
  });

  it('counts the lag of a slow detector', async () => {
    const { connect, proxy, clock } = startRobot();
    proxy.rewrite.down = onTopic('/detections/cartons', (message) => shiftStamp(message.header.stamp, -0.4));
    const link = await connect();
    await clock.advance(0.2);
    expect(ageOf(link, 'camera')).toBeGreaterThan(0.4);
  });

  it.each([3600, -3600, 2])('is right for a sensor whose clock is off by %d s, with a warning', async (seconds) => {
    const { connect, proxy } = startRobot();
    proxy.rewrite.down = onTopic('/scan', (scan) => shiftStamp(scan.header.stamp, seconds));
    const link = await connect();
    await link.tick();
    expect(ageOf(link, 'scan')).toBeGreaterThanOrEqual(0);
    expect(ageOf(link, 'scan')).toBeLessThan(0.1);
    expect(link.warnings.join()).toContain("/scan are not on the robot's ROS clock");
  });

  it("stays right while a simulator's clock runs slow", async () => {
    const { connect, proxy, clock } = startRobot();
    proxy.rewrite.down = ({ msg, values }) => {
      const stamp = msg?.header?.stamp ?? values?.time;
      if (stamp) shiftStamp(stamp, -0.05 * (clock.now() - 100));
    };
    const link = await connect();
    await clock.advance(10);
    expect(ageOf(link)).toBeLessThan(0.12);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it("is right again after the robot's clock was set back", async () => {
    const { link, proxy, clock } = await startLink();
    proxy.rewrite.down = ({ msg, values }) => {
      const stamp = msg?.header?.stamp ?? values?.time;
      if (stamp) shiftStamp(stamp, -500);
    };
    await clock.advance(2.5);
    expect(link.takeTrouble()?.kind).toBe('lost');
    expect(ageOf(link)).toBeLessThan(0.1);
  });

  it('works without rosapi', async () => {
    const { connect, robot } = startRobot();
    robot.graph.services.clear();
    const link = await connect();
    await during(link, 0.4);
    expect(ageOf(link)).toBeLessThan(0.1);
  });
});

describe('bad frames', () => {
  it('are dropped and counted while the link lives', async () => {
    const { link, proxy } = await startLink({ profile: { maxFrameBytes: 100_000 } });
    const publish = (topic, msg) => JSON.stringify({ op: 'publish', topic, msg });
    const malformed = [
      '{"op":"publish","topic":"/odom","msg":{"x":NaN}}',
      '',
      '[]',
      'null',
      '{"op":7}',
      '['.repeat(9e4),
    ];
    const unasked = ['{"op":"fragment","id":"1","num":0,"total":1e9,"data":""}', '{"op":"png","data":"AAAA"}'];
    const binary = [Uint8Array.of(0xff, 0), Uint8Array.of(0x9b, 255, 255, 255, 255, 255, 255, 255, 255)];
    const invalid = [
      publish('/odom', {}),
      publish('/scan', null),
      publish('/tf', 1),
      publish('/pickbridge/status', { data: '{' }),
    ];
    const harmless = ['close', 'error', 'connection', '__proto__'].map((topic) => publish(topic, {}));
    for (const frame of [...malformed, ...unasked, ...binary, ...invalid, ...harmless, ' '.repeat(100_001)]) {
      proxy.inject(frame);
    }
    await during(link, 0.4, () => link.drive(0.2, 0));
    expect(link.dropped).toEqual({ malformed: 10, oversized: 1, invalid: 4 });
    expect(link.read().base.speed).toBeCloseTo(0.2, 1);
    expect(link.takeTrouble()).toBeUndefined();
  });

  it.each([
    ['null for a coordinate', (odometry) => Object.assign(odometry.pose.pose.position, { x: null })],
    ['a quaternion of zeros', (odometry) => Object.assign(odometry.pose.pose.orientation, { z: 0, w: 0 })],
    ['a speed of 1e30', (odometry) => Object.assign(odometry.twist.twist.linear, { x: 1e30 })],
  ])('give no pose for %s', async (_name, spoil) => {
    const { link, proxy } = await startLink();
    proxy.rewrite.down = onTopic('/odom', spoil);
    await during(link, 0.4);
    expect(ageOf(link)).toBeGreaterThan(0.35);
    expect(link.dropped.invalid).toBeGreaterThan(8);
  });
});

describe('the scan', () => {
  const special = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, Number.NaN];

  it.each([
    [true, special],
    [false, [Number.NaN, Number.NaN, Number.NaN]],
  ])('never reads as clear what may be too close (CBOR: %s)', async (cbor, expected) => {
    const { link, proxy } = await startLink({ profile: { scan: { cbor } } });
    proxy.rewrite.down = onTopic('/scan', (scan) => Object.assign(scan.ranges, special));
    await during(link, 0.12);
    expect([...link.read().scan.ranges.slice(0, 3)]).toEqual(expected);
  });

  const scan = { angle_min: -1, angle_increment: 0.5, range_min: 0.1, range_max: 10, ranges: [1, 2, 3] };
  const read = (message, mount) => toScan(message, new Beams({ self: [] }).read(message), mount);
  const upsideDown = { position: { x: 0.2, y: 0, z: 0.3 }, orientation: { x: 1, y: 0, z: 0, w: 0 } };

  it('takes a range below the least for too close, 0 for a failed beam, and one beyond the most for no return', () => {
    const { ranges } = read({ ...scan, ranges: [11, 0, null, 0.09, -1, 0.1] }, IDENTITY);
    expect([...ranges]).toEqual([Infinity, Number.NaN, Number.NaN, -Infinity, -Infinity, 0.1]);
  });

  it.each([
    ['upright', IDENTITY, 0.5, -1, [1, 2, 3]],
    ['reversed', IDENTITY, -0.5, -2, [3, 2, 1]],
    ['upside down', upsideDown, 0.5, 0, [3, 2, 1]],
    ['reversed and upside down', upsideDown, -0.5, 1, [1, 2, 3]],
  ])('runs counter-clockwise for a scanner that is %s', (_name, mount, step, angleMin, ranges) => {
    const reading = read({ ...scan, angle_increment: step }, mount);
    expect({ ...reading, ranges: [...reading.ranges] }).toMatchObject({ angleMin, angleStep: 0.5, ranges });
  });

  it('is not taken from a scanner that leans', () => {
    const orientation = { x: 0, y: Math.sin(0.15), z: 0, w: Math.cos(0.15) };
    expect(read(scan, { ...IDENTITY, orientation })).toBeUndefined();
  });
});

describe('frames', () => {
  const edge = (parent, child, pose, seconds = 1) => {
    const { position: translation, orientation: rotation } = fromPose(pose);
    return {
      header: { frame_id: parent, stamp: { seconds } },
      child_frame_id: child,
      transform: { translation, rotation },
    };
  };

  it('join through a common ancestor, until an edge expires', () => {
    const tree = new FrameTree();
    tree.add({ transforms: [edge('base', 'laser', [0.2, 0, Math.PI / 2])] }, Number.POSITIVE_INFINITY);
    tree.add({ transforms: [edge('base', 'camera', [0, 1, 0])] }, 5);
    tree.add({ transforms: [edge('base', 'camera', [0, 1, 0])] }, 9);
    expect(toPose(tree.lookup('laser', 'camera', 4))).toEqual(near(1, 0.2, -Math.PI / 2));
    expect(tree.lookup('laser', 'camera', 6)).toBeUndefined();
  });

  it('survive a loop', () => {
    const tree = new FrameTree();
    tree.add({ transforms: [edge('a', 'b', [1, 0, 0]), edge('b', 'a', [1, 0, 0])] }, 5);
    expect(tree.lookup('map', 'a', 0)).toBeUndefined();
  });

  it('put odometry into the map, and give no pose once localization stops', async () => {
    const { connect, proxy, clock } = startRobot();
    let localizing = true;
    const { transform } = edge('map', 'odom', [10, 0, Math.PI / 2]);
    proxy.rewrite.down = ({ topic, msg }) => {
      if (topic === '/odom') msg.header.frame_id = '/odom';
      if (topic !== '/tf') return true;
      Object.assign(msg.transforms[0], { child_frame_id: 'odom', transform });
      return localizing;
    };
    const link = await connect();
    expect(link.read().base.pose).toEqual(near(7, 3, Math.PI / 2));
    localizing = false;
    await clock.advance(2.6);
    expect(link.takeTrouble()?.message).toContain('no recent TF joins its frame "odom" to "map"');
  });

  it("give the speed of the base frame, where the odometry's own lies to its side", () => {
    const twist = { linear: { x: 0.1, y: 0, z: 0 }, angular: { x: 0, y: 0, z: 1 } };
    expect(toBase({ twist: { twist } }, IDENTITY, fromPose([0, 0.1, 0])).speed).toBeCloseTo(0, 9);
  });

  it('bring detections from the map into the base frame', async () => {
    const { link, proxy } = await startLink({ site: TINY_SITE });
    proxy.rewrite.down = onTopic('/detections/cartons', (message) => {
      message.header.frame_id = 'map';
      message.detections[0].bbox.center = fromPose([4, 5, 1], 0.65);
    });
    await during(link, 0.12);
    expect(link.read().camera.cartons).toMatchObject([{ pose: near(1, 2, 1), elevation: expect.closeTo(0.5, 6) }]);
  });
});

describe('cartons', () => {
  const bbox = { center: fromPose([1, 0, 0], 0.1), size: { x: 0.4, y: 0.3, z: 0.2 } };
  const idsOf = (detection, profile = {}) => {
    const message = cartonsSchema.parse({ header, detections: [{ bbox, ...detection }] });
    const settings = { ids: {}, idPrefix: 'C-', minScore: 0.5, floor: 0, ...profile };
    return toCamera(message, IDENTITY, settings).cartons.map(({ id }) => id);
  };
  const result = (label, score) => ({ hypothesis: { class_id: label, score } });

  it('are named in either layout of vision_msgs', () => {
    expect(idsOf({ id: 'C-7', results: [result('box', 0.9)] })).toEqual(['C-7']);
    expect(idsOf({ id: '', results: [result('color:red', 1), result('C-1', 0.6), result('C-2', 0.8)] })).toEqual([
      'C-2',
    ]);
    expect(idsOf({ results: [{ id: 104, score: 1 }] })).toEqual(['C-104']);
    expect(idsOf({ results: [{ id: 3, score: 1 }] }, { ids: { 3: 'tote' } })).toEqual(['tote']);
    expect(idsOf({ id: 'constructor' })).toEqual(['constructor']);
  });

  it('are left out without a name, or below the least score', () => {
    expect(idsOf({ results: [] })).toEqual([]);
    expect(idsOf({ id: 'C-7', results: [result('box', 0.4)] })).toEqual([]);
  });
});

describe('the image', () => {
  it('shows the red carton ahead', async () => {
    const site = { ...TINY_SITE, cartons: [{ ...TINY_SITE.cartons[0], pose: [4.6, 3, 0] }] };
    const { link } = await startLink({ site });
    await during(link, 0.2);
    const { width, height, encoding, step, data } = link.image();
    expect({ width, height, encoding }).toEqual({ width: 160, height: 120, encoding: 'rgb8' });
    expect([...data.subarray(98 * step + 240, 98 * step + 243)]).toEqual([200, 50, 45]);
  });

  it('is refused if its bytes do not match its size', () => {
    const image = { header, width: 2, height: 1, encoding: 'rgb8', step: 6, data: 'AAAAAAAA' };
    expect(imageSchema.parse(image).data).toHaveLength(6);
    expect(imageSchema.safeParse({ ...image, height: 2 }).success).toBe(false);
    expect(imageSchema.safeParse({ ...image, width: 3 }).success).toBe(false);
  });
});
