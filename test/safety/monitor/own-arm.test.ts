import { describe, expect, it } from 'vitest';
import { JointStandstill } from '../../../safety/monitor/joint-standstill.ts';
import { jointOutOfRange } from '../../../safety/plan/own-arm.ts';
import { ARM, CARRIED, jointsAt, withArm } from '../support/own-arm.ts';
import { Rig } from '../support/room.ts';
import { ahead, CARTON, pick, RETRACT } from '../support/scene.ts';
import { brief, driving, scanOf, watch } from '../support/watch.ts';

const [WAITING, RUNNING] = [false, true].map((isRunning) => ({ kind: 'sweep', isRunning }));
const seen = (demand, changes, scene, action = pick(100)) =>
  brief(watch(action, withArm({ cartons: [CARTON], ...scene }))(demand, changes));

describe("the goal of the robot's own arm", () => {
  it('waits for what would cancel it once it runs', () => {
    for (const [cause, changes] of [
      ['person', { people: { positions: [[0.8, 1.5]] } }],
      ['reading', { ownArm: { at: -0.3 } }],
      ['reading', jointsAt(Number.NaN)],
      ['reading', { force: null }],
    ])
      expect([WAITING, RUNNING].map((demand) => seen(demand, changes))).toEqual([`hold ${cause}`, `stop ${cause}`]);
    expect([WAITING, RUNNING].map((demand) => seen(demand))).toEqual(['go', 'go']);
  });

  it('keeps a person farther off the older the detection is', () => {
    const at = (time) => seen(RUNNING, { people: { at: time, positions: [[0.8, 2]] } });
    expect([at(0), at(-0.2)]).toEqual(['go', 'stop person']);
  });

  it('is cancelled for a force, a joint outside its range, or a base that moves', () => {
    expect(
      [{ force: { push: 30, lift: 100 } }, jointsAt(1.005), jointsAt(-1.005)].map((changes) => seen(RUNNING, changes)),
    ).toEqual(['go', 'go', 'go']);
    const faults = [
      { force: { push: 40 } },
      { force: { lift: 120 } },
      jointsAt(1.006),
      jointsAt(-1.006),
      { base: { pose: [0.04, 0, 0] } },
      { base: { speed: 0.1 } },
    ];
    expect(faults.map((changes) => seen(RUNNING, changes))).toEqual(
      ['force', 'force', 'corridor', 'corridor', 'corridor', 'speed'].map((cause) => `stop ${cause}`),
    );
  });

  it('may bring back a joint that was outside its range, but no farther out', () => {
    const scene = { state: { readings: jointsAt(1.2) } };
    expect([1.2, 1.21].map((pan) => seen(RUNNING, jointsAt(pan), scene, RETRACT))).toEqual(['go', 'stop corridor']);
    expect(jointOutOfRange(ARM, { pan: 1.2, elbow: 0 }).joint).toBe('pan');
  });

  it('runs without a wrench', () => {
    const state = { abilities: { force: false }, readings: { force: undefined } };
    expect(seen(RUNNING, {}, { state, arm: { evidence: { ...ARM.evidence, weight: undefined } } })).toBe('go');
  });

  it('does not start while the scan shows something new in its area', () => {
    const withReturns = (...returns) => seen(WAITING, { scan: scanOf(...returns) });
    expect([
      withReturns([0, 1, 0.45]),
      withReturns([0, 0.45]),
      withReturns([-2, 2, 0.65]),
      withReturns([60, 65, 0.6]),
    ]).toEqual(['hold obstacle', 'go', 'go', 'go']);
    expect(seen(RUNNING, { scan: scanOf([0, 1, 0.45]) })).toBe('go');
  });

  it('without a people feed, takes returns for a person unless they may be the moving arm', () => {
    const unfed = { state: { abilities: { people: false } } };
    const [inside, beside] = [scanOf([0, 3, 0.45]), scanOf([60, 63, 0.9])].map((scan) => ({ scan }));
    expect([seen(WAITING, inside, unfed), seen(RUNNING, inside, unfed), seen(RUNNING, beside, unfed)]).toEqual([
      'hold person',
      'go',
      'stop person',
    ]);
    expect(seen(WAITING, inside, unfed, RETRACT)).toBe('go');
  });

  it('is not covered by the permit of a drive', () => {
    expect(seen(WAITING, {}, { cartons: [] }, ahead(2))).toBe('stop corridor');
  });
});

it('a drive ends when the arm leaves its stowed pose or loses its load', () => {
  const drive = (changes, state) => seen(driving(0.3), changes, { cartons: [], state }, ahead(9, 0.5));
  expect([drive(), drive(jointsAt(0.11))]).toEqual(['go', 'stop corridor']);
  const changes = [{}, { ownArm: { isLoaded: false } }, { force: { lift: 1 } }, jointsAt(0, 0.1)];
  expect(changes.map((change) => drive(change, { load: CARRIED }))).toEqual([
    'go',
    'stop load',
    'stop load',
    'stop corridor',
  ]);
});

describe('joints at rest', () => {
  const strays = (positions, standstill = new JointStandstill()) =>
    positions.flatMap((pan, at) => (standstill.note({ at, joints: { pan, elbow: 0 } }) ? [at] : []));

  it('may jitter or jump once, but not move, however slowly', () => {
    expect([strays([0, 0.01, 0, 0.01, 0, 0.01]), strays([0, 0.5, 0.5, 0.5, 0.5])]).toEqual([[], []]);
    expect(strays([0, 0.02, 0.04, 0.06])).toEqual([3]);
    expect(strays(Array.from({ length: 20 }, (_, step) => step * 0.002))).toEqual([16]);
  });

  it('may move from a release until the time that they are expected to stand', () => {
    const standstill = new JointStandstill();
    const moving = [0, 0.1, 0.2, 0.3, 0.4, 0.5];
    standstill.release();
    expect([strays(moving, standstill), standstill.movedAt]).toEqual([[], 5]);
    standstill.expect(2);
    expect(strays(moving, standstill)).toEqual([5]);
  });

  it('are watched in every reading', () => {
    const rig = new Rig({}, []);
    rig.spoil = (readings) => ({ ...readings, ownArm: { at: readings.now, joints: { pan: readings.now } } });
    expect(rig.run(0.2).strays).toEqual(['the arm moves']);
  });
});
