import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { mapFiles } from '../../../adapters/files/map-files.ts';
import { writeNewFiles } from '../../../adapters/files/new-files.ts';
import { loadSite } from '../../../adapters/files/site.ts';
import { every } from '../../../adapters/ros/clock.ts';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { initFromRobot } from '../../../adapters/ros/init/init.ts';
import { Interview } from '../../../adapters/ros/init/interview.ts';
import { loadProfile } from '../../../adapters/ros/profile.ts';
import { fromPose } from '../../../adapters/ros/sense/transform.ts';
import { describeRobot } from '../../../adapters/ros/sim/site-topics.ts';
import { runCli } from '../../support/cli.ts';
import { scratchDir } from '../../support/files.ts';
import { openOn } from './support/bridge.ts';
import { onBeams, onGuardStatus, onTopic } from './support/drivers.ts';
import { OPEN_FLOOR, startRobot, TINY_SITE } from './support/rig.ts';

const FIGURES = { maxSpeed: '0.5', maxTurnRate: '1', braking: '0.7', turnBraking: '1.5', poseError: '0.1' };
const header = (frame) => ({ stamp: { sec: 1, nanosec: 0 }, frame_id: frame });
const node = (parameters) => ({ ros__parameters: parameters });

function start(options) {
  const rig = startRobot(options);
  describeRobot(rig.robot.graph, rig.site, rig.site.robots[0]);
  const folder = scratchDir();
  const init = async (flags = {}, prompt?) => {
    const interview = new Interview(flags, prompt);
    const site = join(folder, 'site.yaml');
    const result = await rig.clock.run(initFromRobot({ ...flags, site, address: rig.address, interview }));
    const loaded = loadSite(site);
    return { ...result, loaded, site: loaded.site, file: result.profile, profile: loadProfile(result.profile) };
  };
  const latch = (topic, type, message) => rig.robot.graph.advertise('/other', topic, type, true)(() => message);
  const copy = (from, to) => {
    const { type } = rig.robot.graph.topics.get(from);
    const publish = rig.robot.graph.advertise('/other', to, type);
    rig.robot.graph.subscribe('/other', from, type, Object, (message) => publish(() => message));
  };
  return { ...rig, folder, init, latch, copy };
}

function maskMessage(value) {
  const info = { width: 2, height: 1, resolution: Math.fround(0.05), origin: fromPose([7, 5, 0]) };
  return { header: header('map'), info, data: Int8Array.of(0, value) };
}

const flagsAsked = (error) => [...error.message.matchAll(/^ {2}--([\w-]+):/gm)].map(([, flag]) => flag);
const asked = (promise) => promise.then(() => [], flagsAsked);

describe('init --connect', () => {
  it.each([
    [2, true],
    [1, false],
  ])('on ROS %d, guarded: %s, writes files with which doctor passes and the robot moves', async (version, guard) => {
    const spec = { id: 'r', pose: [3, 3, 0.5], maxSpeed: 0.9, braking: 0.7, acceleration: 0.5, turnBraking: 1.8 };
    const rig = start({ version, guard, site: { ...OPEN_FLOOR, robots: [spec] } });
    const sent = new Set();
    rig.proxy.rewrite.up = ({ op }) => void sent.add(op);
    const { loaded, site, file, profile } = await rig.init();
    expect([...sent].sort()).toEqual(['call_service', 'subscribe', 'unsubscribe']);
    expect(site.robots[0]).toEqual({
      ...rig.site.robots[0],
      id: 'picker-1',
      pose: spec.pose.map((at) => expect.closeTo(at, 1)),
    });
    expect([profile.guard, profile.arm !== undefined]).toEqual([guard, guard]);

    const report = await rig.clock.run(examineRobot({ ...rig.address, profile: file, site }));
    expect(report.checks.filter(({ status }) => status === 'fault')).toEqual([]);
    const { propose } = await openOn({ loaded, link: await rig.connect({ profile: file, robot: site.robots[0] }) });
    expect((await propose({ type: 'navigate', path: [[3.5, 3.3]], speed: 0.3 })).outcome).toBe('verified');
    expect(rig.twin.truth()).toMatchObject({
      robot: [expect.closeTo(3.5, 1), expect.closeTo(3.3, 1), expect.anything()],
      violations: [],
    });
  });

  it("lists the cartons in view, and takes the arm from the guard's options", async () => {
    const rig = start({ site: TINY_SITE });
    onGuardStatus(rig, ({ setup, limits }) => {
      Object.assign(setup, { force: '/ft', pushAxis: '-z', liftAxis: 'y' });
      limits.extension = [-0.4, 0.5];
    });
    const { site, profile } = await rig.init();
    expect(site.cartons).toMatchObject([
      { id: 'C-104', pose: [expect.closeTo(3.85, 1), expect.closeTo(3, 1), expect.anything()], elevation: 0 },
    ]);
    expect(site.robots[0].arm).toMatchObject({ reach: 0.5, deck: 0.4 });
    expect(profile.force).toMatchObject({ topic: '/ft', push: { axis: 'z', sign: -1 }, lift: { axis: 'y', sign: 1 } });
  });

  it('masks what the scanner sees of the robot, and nothing beyond it', async () => {
    const rig = start();
    onBeams(rig, (range, degrees) =>
      degrees === 170 ? -Infinity : degrees === 90 ? 0.2 : degrees === 0 ? 0.6 : range,
    );
    const { self } = (await rig.init()).profile.scan;
    expect(self.map(({ from, to }) => Math.round(((from + to) * 90) / Math.PI))).toEqual([90, 170]);
  });

  it('takes a footprint that is published in the map, where the robot stands', async () => {
    const rig = start({ site: { ...OPEN_FLOOR, robots: [{ id: 'r', pose: [3, 2, Math.PI / 2] }] } });
    rig.robot.graph.topics.delete('/local_costmap/published_footprint');
    const points = [
      [3.2, 2.5],
      [2.8, 2.5],
      [2.8, 1.9],
      [3.2, 1.9],
    ].map(([x, y]) => ({ x, y, z: 0 }));
    rig.latch('/move_base/global_costmap/footprint', 'geometry_msgs/PolygonStamped', {
      header: header('map'),
      polygon: { points },
    });
    const { footprint } = (await rig.init()).site.robots[0];
    expect(footprint.flat()).toEqual([0.5, -0.2, 0.5, 0.2, -0.1, 0.2, -0.1, -0.2].map((at) => expect.closeTo(at, 1)));
  });

  it("saves the filters' masks, and takes neither them nor a costmap for the map", async () => {
    const rig = start();
    const info = (type, topic) => ({ type, filter_mask_topic: topic, base: 100, multiplier: -1 });
    rig.latch('/out_info', 'nav2_msgs/CostmapFilterInfo', info(0, 'out'));
    rig.latch('/slow_info', 'nav2_msgs/CostmapFilterInfo', info(1, '/slow'));
    rig.latch('/out', 'nav_msgs/OccupancyGrid', maskMessage(100));
    rig.latch('/slow', 'nav_msgs/OccupancyGrid', maskMessage(40));
    rig.latch('/global_costmap/costmap', 'nav_msgs/OccupancyGrid', maskMessage(99));
    const { site } = await rig.init();
    expect(site.keepoutMask).toMatchObject({ resolution: 0.05, origin: [7, 5, 0], cells: Int8Array.of(0, 100) });
    expect(site.speedMask).toMatchObject({
      base: 100,
      multiplier: -1,
      unit: 'percent',
      grid: { cells: Int8Array.of(0, 40) },
    });
    expect(site.map.width).toBeGreaterThan(100);
  });

  it.each([
    ['two scanners', ({ copy }) => copy('/scan', '/scan_rear'), ['scan']],
    ['two odometries', ({ copy }) => copy('/odom', '/odometry/filtered'), ['odometry']],
    ['a scanner that is silent', ({ robot }) => robot.graph.advertise('/x', '/dead', 'sensor_msgs/LaserScan'), []],
    ['two velocity inputs', ({ copy }) => copy('/cmd_vel', '/joy') || copy('/joy', '/idle'), ['command']],
    ['no map', ({ robot }) => robot.graph.topics.delete('/map'), ['map']],
    ['two maps', ({ latch }) => latch('/floor2', 'nav_msgs/OccupancyGrid', maskMessage(0)), ['map']],
    [
      'a mask without its filter',
      ({ latch }) => latch('/keepout_mask', 'nav_msgs/OccupancyGrid', maskMessage(100)),
      ['keepout-mask'],
    ],
    [
      'a filter without its mask',
      ({ latch }) =>
        latch('/info', 'nav2_msgs/CostmapFilterInfo', { type: 0, filter_mask_topic: 'm', base: 0, multiplier: 1 }),
      ['keepout-mask'],
    ],
    ['no footprint', ({ robot }) => robot.graph.topics.delete('/local_costmap/published_footprint'), ['footprint']],
    [
      'no limits',
      ({ robot }) => robot.graph.services.delete('/rosapi/get_param'),
      ['max-speed', 'max-turn-rate', 'braking', 'turn-braking'],
    ],
    ['no covariance', (rig) => onTopic(rig, '/odom', ({ pose }) => void pose.covariance.fill(0)), ['pose-error']],
    [
      'a detector that its name does not explain',
      ({ robot: { graph } }) => {
        graph.topics.delete('/detections/people');
        const publish = graph.advertise('/x', '/objects', 'vision_msgs/Detection3DArray', true);
        publish(() => ({ header: header('base_link'), detections: [] }));
      },
      ['people'],
    ],
  ])('asks what it must for %s, and writes nothing before', async (_, prepare, flags) => {
    const rig = start({ guard: false });
    prepare(rig);
    expect(await asked(rig.init())).toEqual(flags);
    expect(readdirSync(rig.folder).length > 0).toBe(flags.length === 0);
  });

  it('prompts until an answer will do, and a flag comes before what was found', async () => {
    const rig = start();
    rig.copy('/scan', '/scan_rear');
    const [typed, shown] = [['/scan_raer', ' /scan_rear '], []];
    const { profile, site } = await rig.init(
      { braking: '0.4' },
      async (question) => shown.push(question) && typed.shift(),
    );
    expect([profile.scan.topic, site.robots[0].braking]).toEqual(['/scan_rear', 0.4]);
    expect(shown).toEqual([
      expect.stringMatching(/One of \/scan, \/scan_rear/),
      expect.stringMatching(/Did you mean "\/scan_rear"/),
    ]);
  });

  it.each([
    [
      'that is not localized',
      (rig) => onTopic(rig, '/odom', (odometry) => void Object.assign(odometry.header, { frame_id: 'odom' })),
      /joins "odom" to "map". Start localization/,
    ],
    [
      'without a scan',
      (rig) => onTopic(rig, '/scan', () => false),
      /no usable sensor_msgs\/LaserScan.*\n {2}\/scan: nothing arrives/,
    ],
    ['without rosapi', ({ robot }) => robot.graph.services.clear(), /Start the rosapi node/],
    ['that hangs up', ({ clock, proxy }) => clock.after(1, () => proxy.cut()), /cannot survey the robot/],
    [
      'that moves',
      ({ robot, clock }) => every(clock, 0.1, () => robot.graph.publish('/cmd_vel', () => ({ linear: { x: 0.1 } }))),
      /the robot moves/,
    ],
  ])('refuses a robot %s', async (_, prepare, message) => {
    const rig = start({ guard: false });
    prepare(rig);
    await expect(rig.init()).rejects.toThrow(message);
    expect(readdirSync(rig.folder)).toEqual([]);
  });

  it.each(['robot.yaml', 'site.map.pgm'])(
    'replaces %s only when forced, and otherwise writes nothing',
    async (name) => {
      const rig = start();
      writeFileSync(join(rig.folder, name), 'mine');
      await expect(rig.init()).rejects.toThrow(`${name}: exists already`);
      expect([readdirSync(rig.folder), readFileSync(join(rig.folder, name), 'utf8')]).toEqual([[name], 'mine']);
      expect((await rig.init({ force: true })).files).toHaveLength(4);
    },
  );
});

describe('init --nav2-params', () => {
  const flags = Object.entries(FIGURES)
    .slice(2)
    .flatMap(([key, value]) => [`--${key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`, value]);

  /** A floor of 12 × 6 m, of which the left half is kept out. */
  function project(globalRadius = 0.22) {
    const cwd = scratchDir();
    const grid = (cellAt) => ({
      width: 120,
      height: 60,
      resolution: 0.1,
      origin: [0, 0, 0],
      cells: new Int8Array(7200).map((_, at) => cellAt(at % 120)),
    });
    writeNewFiles(
      [
        ...mapFiles(
          grid(() => 0),
          join(cwd, 'map'),
        ),
        ...mapFiles(
          grid((column) => (column < 60 ? 100 : 0)),
          join(cwd, 'out'),
        ),
      ],
      {},
    );
    const params = {
      local_costmap: {
        local_costmap: node({
          robot_radius: 0.22,
          filters: ['out'],
          out: { plugin: 'nav2_costmap_2d::KeepoutFilter' },
        }),
      },
      global_costmap: { global_costmap: node({ robot_radius: globalRadius }) },
      controller_server: node({ FollowPath: { max_vel_x: 0.26, max_vel_theta: 1, decel_lim_x: -2.5 } }),
      map_server: node({ yaml_filename: 'map.yaml' }),
      info_server: node({ type: 0 }),
      mask_server: node({ topic_name: 'filter_mask', yaml_filename: 'out.yaml' }),
    };
    writeFileSync(join(cwd, 'nav2.yaml'), stringify(params));
    return { cwd, init: (...args) => runCli(['init', '--nav2-params', 'nav2.yaml', ...args], { cwd }) };
  }

  it('writes a site that passes lint, with the robot outside the keep-out', async () => {
    const { cwd, init } = project();
    expect(await init('site.json', ...flags)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('lint --site site.json'),
    });
    const { robots, keepoutMask } = loadSite(join(cwd, 'site.json')).site;
    expect(robots[0]).toMatchObject({ maxSpeed: 0.26, maxTurnRate: 1, braking: 0.7 });
    expect([keepoutMask.cells[0], robots[0].pose[0] > 6.5]).toEqual([100, true]);
    expect(await runCli(['lint', '--site', 'site.json'], { cwd })).toMatchObject({ code: 0 });
  });

  it('exits 2 and names the flag of each thing that the file lacks, or says in two ways', async () => {
    const { cwd, init } = project(0.4);
    const { code, stderr } = await init();
    expect([code, flagsAsked({ message: stderr })]).toEqual([
      2,
      ['footprint', 'braking', 'turn-braking', 'pose-error'],
    ]);
    expect(existsSync(join(cwd, 'site.yaml'))).toBe(false);
  });

  it.each([
    [['nav2.yaml', '--force'], 'nav2.yaml: is the Nav2 file itself'],
    [['out.yaml', '--force'], 'out.yaml: is the keepout mask itself'],
    [['--max-speed', '300'], '--max-speed: give a number above 0 and up to 10, in m/s'],
    [['--scan', '/scan'], '--scan needs --connect'],
  ])('refuses %j', async (args, message) => {
    expect(await project().init(...args, ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
