// doctor sends nothing, and the bridge then tries to move the same robot. The twin's truth says whether it did.
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../adapters/input-error.ts';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { box } from '../../support/bridge.ts';
import { openOn } from './support/bridge.ts';
import {
  earlierStaticPublisher,
  edge,
  onBeams,
  onGuardStatus,
  onTopic,
  otherClient,
  simulatedTime,
} from './support/drivers.ts';
import { OPEN_FLOOR, startRobot } from './support/rig.ts';

const AHEAD = { type: 'navigate', path: [[3.5, 3]], speed: 0.3 };
const site = (changes) => ({ site: { ...OPEN_FLOOR, ...changes } });
const events = (...list) => site({ twin: { events: list } });
/** The far wall is beyond the scanner's range. */
const HALL = site({
  bounds: [
    [0, 0],
    [40, 6],
  ],
});
const unguarded = (profile) => ({ guard: false, profile });

const beams = (change) => (rig) => onBeams(rig, change);
const topic = (name, change) => (rig) => onTopic(rig, name, change);
const thinned = (name, keepOneIn) => (rig) => {
  let count = 0;
  onTopic(rig, name, () => count++ % keepOneIn === 0);
};
const noReturnAs = (value) => beams((range) => (Number.isFinite(range) ? range : value));
const posts = beams((range, degrees) => (Math.abs(Math.abs(degrees) - 140) < 4 ? 0.2 : range));
const bumper = beams((range, degrees) => (Math.abs(degrees - 20) < 4 ? 0.35 : range));
const lagging = (name) => topic(name, ({ header: { stamp } }) => void stamp['sec' in stamp ? 'sec' : 'secs']--);
const POSTS = [
  { from: -2.52, to: -2.36, within: 0.22 },
  { from: 2.36, to: 2.52, within: 0.22 },
];

function frozenScan(rig) {
  let [count, ranges] = [0, undefined];
  onTopic(rig, '/scan', (scan) => {
    if (count++ < 12) ranges = scan.ranges;
    scan.ranges = ranges;
  });
}

function jumpingPose(rig) {
  onTopic(rig, '/odom', ({ pose: { pose } }) => {
    pose.position.y += Math.floor(rig.clock.now() / 0.2) % 4 === 0 ? 0 : 0.12 * Math.sin(40 * rig.clock.now());
  });
}

function stampedBase({ robot: { graph } }) {
  const entry = graph.topics.get('/cmd_vel');
  entry.type = entry.type.replace('Twist', 'TwistStamped');
  for (const subscriber of entry.subscribers) subscriber.take = () => {};
}

function sharedStaticTopic(rig) {
  earlierStaticPublisher(rig);
  otherClient(rig, '/tf_static');
}

/** Each with the code of the first fault that doctor should find, if any. */
const ROBOTS = [
  ['is sound', undefined, {}],
  ['is sound, without the guard', undefined, unguarded()],
  ['writes 0 for no return', undefined, HALL, noReturnAs(0)],
  ['writes range_max for no return', undefined, HALL, noReturnAs(12)],
  ['writes NaN for no return', 'move', HALL, noReturnAs(Number.NaN)],
  [
    'writes 0 for no return, with a profile that takes it as blind',
    'move',
    { ...HALL, profile: { scan: { zero: 'blind' } } },
    noReturnAs(0),
  ],
  ['sends its scan as JSON in a hall', 'move', { ...HALL, profile: { scan: { cbor: false } } }],
  ['writes +inf in every beam', 'scan.blank', {}, beams(() => Infinity)],
  ['writes 0 in every beam', 'scan.blank', {}, beams(() => 0)],
  ['is blind behind', undefined, {}, beams((range, degrees) => (Math.abs(degrees) > 120 ? Number.NaN : range))],
  ['is blind ahead', 'move', {}, beams((range, degrees) => (Math.abs(degrees) < 20 ? Number.NaN : range))],
  ['sees its own posts behind it', undefined, {}, posts],
  ['sees its own bumper', undefined, {}, bumper],
  ['sees its own posts, which the profile masks', undefined, { profile: { scan: { self: POSTS } } }, posts],
  ['has a beam that is too close', 'scan.self', {}, beams((range, degrees) => (degrees === 170 ? -Infinity : range))],
  ['repeats one scan', 'scan.frozen', {}, frozenScan],
  ['sends each scan a second late', 'topic.stale', {}, lagging('/scan')],
  ['has its scan half a turn off', 'localization', {}, topic('/scan', (scan) => Object.assign(scan, { angle_min: 0 }))],
  [
    'leaves its scan unstamped',
    'topic.stamp',
    {},
    topic('/scan', ({ header: { stamp } }) => {
      for (const key in stamp) stamp[key] = 0;
    }),
  ],
  ['has no transform for its scanner', 'topic.frame', {}, topic('/tf_static', () => false)],
  ['shares /tf_static with another client', undefined, { version: 2 }, sharedStaticTopic],
  [
    'has one broken transform',
    undefined,
    {},
    topic('/tf_static', ({ transforms }) => transforms.push({ ...edge(1, 'a', 'b'), transform: {} })),
  ],
  [
    'has a detection without a size',
    undefined,
    {},
    topic('/detections/cartons', ({ detections }) => detections.push({ id: 'C-9', bbox: {} })),
  ],
  ['runs in a slow simulator', undefined, { pace: 0.98 }, simulatedTime],
  ['is localized 0.6 m off', 'localization', events({ type: 'poseJump', offset: [0, 0.6, 0] })],
  ['has a pose that jumps about', 'move', {}, jumpingPose],
  [
    'reports a speed while it stands',
    'move.stray',
    {},
    topic('/odom', ({ twist: { twist } }) => Object.assign(twist.linear, { x: 0.05 })),
  ],
  [
    'has odometry at 1 Hz, on a site that would allow it',
    'topic.stale',
    site({ policy: { ...OPEN_FLOOR.policy, maxReadingAge: 2 } }),
    thinned('/odom', 30),
  ],
  ['has its arm out', 'move', unguarded({ arm: { extension: { offset: 0.3 } } })],
  [
    'is boxed in',
    'move',
    events(
      { type: 'drop', id: 'a', polygon: box(3.45, 2.8, 3.8, 3.2) },
      { type: 'drop', id: 'b', polygon: box(2.2, 2.8, 2.55, 3.2) },
    ),
  ],
  ['takes only TwistStamped', 'command.type', unguarded(), stampedBase],
  ['takes only TwistStamped, behind the guard', 'command.type', {}, stampedBase],
  [
    'has a base that does not listen',
    'command.unheard',
    {},
    ({ robot }) => robot.graph.topics.get('/cmd_vel').subscribers.clear(),
  ],
  [
    'has a guard of another protocol',
    'guard.protocol',
    {},
    (rig) => onGuardStatus(rig, (status) => Object.assign(status, { protocol: 9 })),
  ],
  ['lacks the guard of its profile', 'guard.missing', { guard: false, profile: 'twin' }],
  [
    'is too far away for its lease',
    'guard.timeout',
    { ...site({ policy: { ...OPEN_FLOOR.policy, maxReadingAge: 1 } }), profile: { deadlines: { fresh: 1 } } },
    ({ proxy }) => Object.assign(proxy.delay, { up: 0.13, down: 0.13 }),
  ],
];

async function firstMove(rig) {
  try {
    const { propose } = await openOn({ ...rig, link: await rig.connect() });
    return (await propose(AHEAD)).outcome;
  } catch (error) {
    if (error instanceof InputError) return 'not connected';
    throw error;
  }
}

// The dialects take turns, since they differ in nothing that is judged here.
describe('doctor passes exactly when a first move is verified', () => {
  it.each(
    ROBOTS.map(([name, code, options, prepare = () => {}], row) => [name, code, options, prepare, 2 - (row % 2)]),
  )('for a robot that %s', async (_, code, options, prepare, version) => {
    const rig = startRobot({ version, ...options });
    prepare(rig);
    await rig.clock.advance(0.2);
    const report = await rig.clock.run(examineRobot({ ...rig.address, site: rig.site }));
    const faults = report.checks.filter(({ status }) => status === 'fault');
    const outcome = await firstMove(rig);
    expect({ ok: report.ok, code: faults[0]?.code }, `${outcome} ${JSON.stringify(faults)}`).toEqual({
      ok: outcome === 'verified',
      code,
    });
    for (const { remedy } of faults) expect(remedy).toMatch(/\w+ \w+/);
    const { robot, violations } = rig.twin.truth();
    expect(violations).toEqual([]);
    if (report.ok) expect(robot[0]).toBeCloseTo(3.5, 1);
  });
});

it('a robot that faces a wall passes, with a warning that it must back away first', async () => {
  const rig = startRobot(site({ robots: [{ id: 'picker-1', pose: [7.5, 3, 0] }] }));
  const report = await rig.clock.run(examineRobot({ ...rig.address, site: rig.site }));
  expect([report.ok, report.checks.at(-1).code]).toEqual([true, 'move.backward']);
  const { propose } = await openOn({ ...rig, link: await rig.connect() });
  expect((await propose({ ...AHEAD, path: [[7, 3]], reverse: true })).outcome).toBe('verified');
});
