// The same on a robot behind the stand-in rosbridge, whose messages a proxy rewrites as real drivers and filters do.
import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../adapters/ros/doctor/doctor.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { OPERATOR, openOn } from '../adapters/ros/support/bridge.ts';
import { OPEN_FLOOR, startRobot, TINY_SITE } from '../adapters/ros/support/rig.ts';
import { box } from '../support/bridge.ts';

const AHEAD = { type: 'navigate', path: [[6, 3]], speed: 0.5 };

/** `spoil` changes the twin's readings before they are published. */
function robotWith(spoil, options = {}) {
  const rig = startRobot(options);
  const read = rig.twin.read.bind(rig.twin);
  rig.twin.read = () => spoil(read());
  const doctor = async (options) => {
    const report = await rig.clock.run(examineRobot({ ...rig.address, site: rig.site, ...options }));
    return { ...report, check: (code) => report.checks.find((each) => each.code === code) };
  };
  return { ...rig, doctor, open: async () => openOn({ ...rig, link: await rig.connect() }) };
}

const scanning = (change) => (readings) => ({ ...readings, scan: { ...readings.scan, ...change(readings.scan) } });
const beams = (change) => scanning(({ ranges }) => ({ ranges: ranges.map(change) }));
const withEvents = (...events) => ({ site: { ...OPEN_FLOOR, twin: { events } } });

describe('a scanner', () => {
  it('that works is found to fit the map', async () => {
    const { ok, check } = await robotWith((readings) => readings).doctor();
    expect([ok, check('localization').status, check('scan').status]).toEqual([true, 'ok', 'ok']);
  });

  it('that writes +inf in every beam is a fault, with a site or without, and nothing moves', async () => {
    const rig = robotWith(beams(() => Infinity));
    for (const options of [{}, { site: undefined }])
      expect((await rig.doctor(options)).check('scan.blank').status).toBe('fault');
    expect((await (await rig.open()).propose(AHEAD)).reason).toMatch(/scan reading is blank/);
  });

  it('whose filter writes range_max + 1 over the rear 100° does not back into a box', async () => {
    const filter = beams((range, beam) => (Math.abs(beam - 180) > 130 ? 13 : range));
    const rig = robotWith(filter, withEvents({ type: 'drop', id: 'box', polygon: box(1.8, 2.8, 2.2, 3.2) }));
    expect((await rig.doctor()).check('scan.blind').message).toMatch(/blind over 99°/);
    const { effect } = await (await rig.open()).propose({
      type: 'navigate',
      path: [[1, 3]],
      speed: 0.6,
      reverse: true,
    });
    expect([effect.cause, rig.twin.truth().violations]).toEqual(['unseen', []]);
  });

  it('whose angles are half a turn off is a fault with its remedy, and nothing moves', async () => {
    const rig = robotWith(scanning(() => ({ angleMin: 0 })));
    expect((await rig.doctor()).check('localization')).toMatchObject({
      status: 'fault',
      remedy: expect.stringMatching(/turned by -?180°/),
    });
    expect((await (await rig.open()).propose(AHEAD)).violations[0].rule).toBe('state.localization');
  });

  it('whose filter drops 20 beams at each depth edge still serves a task', async () => {
    const filter = scanning(({ ranges }) => {
      const filtered = [...ranges];
      for (let beam = 1; beam < ranges.length; beam += 1) {
        if (ranges[beam] - ranges[beam - 1] > 0.5) filtered.fill(Number.NaN, beam, beam + 20);
        if (ranges[beam - 1] - ranges[beam] > 0.5) filtered.fill(Number.NaN, Math.max(0, beam - 20), beam);
      }
      return { ranges: filtered };
    });
    const rig = robotWith(filter, { site: { ...TINY_SITE, cartons: [{ id: 'C-104', pose: [6, 3, 0], mass: 3 }] } });
    expect((await (await rig.open()).bridge.run('move C-104 to bay 4', OPERATOR)).outcome).toBe('verified');
    expect(rig.twin.truth().violations).toEqual([]);
  });
});

it('a wrong pose is a fault, and the remedy is its offset', async () => {
  const rig = robotWith((readings) => readings, withEvents({ type: 'poseJump', offset: [0, 0.6, 0] }));
  expect((await rig.doctor()).check('localization').remedy).toMatch(/offset of \[-?0\.0\d, -0\.(59|60|61), -?0\.00\]/);
});

it('a grip force that the robot does not report is unmeasured, and doctor and the receipt say so', async () => {
  const rig = robotWith(({ arm: { gripForce: _, ...arm }, ...readings }) => ({ ...readings, arm }), {
    site: TINY_SITE,
  });
  const { check, limits } = await rig.doctor();
  expect([check('grip.unmeasured').status, limits.find(({ limit }) => limit === 'grip force').by]).toEqual([
    'warning',
    'nobody',
  ]);
  const { outcome, reason, effect } = await (await rig.open()).propose({
    type: 'pick',
    target: 'C-104',
    maxForce: 100,
  });
  expect([outcome, reason, effect.peak.grip]).toEqual([
    'verified',
    expect.stringMatching(/not checked: the grip force/),
    undefined,
  ]);
});

describe('motion without a permit', () => {
  const WAIT = { type: 'selfCheck', subject: 'sensors' };

  it.each([
    ['while the robot stands', WAIT],
    ['in a drive under a lower limit', AHEAD],
  ])('%s is stopped, latches and is a finding', async (_, action) => {
    const rig = robotWith((readings) => readings, { guard: false });
    const { bridge, propose, records } = await rig.open();
    // Another client's commands, which win over the bridge's for three seconds.
    const step = rig.twin.step.bind(rig.twin);
    const from = rig.twin.truth().seconds + 0.3;
    rig.twin.step = () => {
      const { seconds } = rig.twin.truth();
      if (seconds > from && seconds < from + 3) rig.twin.drive(1, 0);
      step();
    };
    await propose(action);
    await bridge.look();
    expect(records.filter(({ type }) => type === 'latch')).toMatchObject([{ cause: 'motion' }]);
    expect((await propose(AHEAD)).violations.map(({ rule }) => rule)).toContain('state.latched');
    await bridge.close();
    expect((await auditLog(bridge.logDir)).findings.map(({ code }) => code)).toContain('authority.motion');
  });

  it('is not a correction of localization', async () => {
    const rig = robotWith((readings) => readings, withEvents({ type: 'poseJump', offset: [0.4, 0, 0], seconds: 3 }));
    const { bridge, propose } = await rig.open();
    for (let second = 0; second < 6; second += 1) await propose(WAIT);
    expect((await propose(AHEAD)).outcome).toBe('verified');
    await bridge.close();
    expect((await auditLog(bridge.logDir)).findings).toEqual([]);
  });
});
