import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadSite } from '../../adapters/files/site.ts';
import { judge } from '../../safety/judge.ts';
import { fitted, moved, offsetOf, pointAt } from '../../src/console/map/camera.ts';
import { DataAge } from '../../src/console/model/data-age.ts';
import { withSample } from '../../src/console/model/forces.ts';
import { mischiefFor, moveFor } from '../../src/console/model/offers.ts';
import { breachOf, motionsOf, traceOf } from '../../src/console/model/paths.ts';
import { statusOf } from '../../src/console/model/status.ts';
import { timelineOf } from '../../src/console/model/timeline.ts';
import { assumedAt, firstState } from '../../src/state/assumed.ts';

const { site: demo } = loadSite();
const bare = { ...demo, zones: [], obstacles: [], cartons: [] };
const identity = { name: 'first', role: 'supervisor' };
const between = (min, max) => fc.double({ min, max, noNaN: true });

function decisionAt(site, pose, action) {
  const state = assumedAt(firstState(site, site.robots[0]), site.robots[0], pose);
  return { ...judge(site, { state, identity, action, now: 0 }), readings: state.readings };
}

describe('offers', () => {
  it.each([
    ['the demo', demo],
    ['a site without zones', { ...demo, zones: [] }],
    ['a bare floor', bare],
  ])('calls unsafe only what is denied on %s, wherever the robot has got to', (_, site) => {
    const pose = fc.tuple(between(1, 25), between(1, 15), between(-3, 3));
    const isDenied = (offeredAt, judgedAt) =>
      mischiefFor(site, offeredAt).every(({ action }) => decisionAt(site, judgedAt, action).verdict === 'deny');
    fc.assert(fc.property(pose, pose, isDenied), { seed: 1, numRuns: 15 });
  });

  it('offers no carton that is forbidden, delivered or ordered, and no bay that is taken', () => {
    const [charging, delivered, ordered, free] = ['C-105', 'C-104', 'C-101', 'C-118'].map((id) =>
      demo.cartons.find((carton) => carton.id === id),
    );
    const cartons = [charging, { ...delivered, pose: demo.bays[0].pose }, ordered, free];
    const state = { cartons, jobs: [{ carton: 'C-101', bay: 'bay-2' }] };
    const site = { ...demo, zones: demo.zones.filter(({ kind }) => kind !== 'approval') };
    expect(moveFor(site, state, [2, 13, 0], false)).toEqual({ carton: 'C-118', bay: 'bay-3' });
    expect(moveFor(site, state, [2, 13, 0], true)).toBeUndefined();
  });
});

describe('paths', () => {
  it('puts a denial where the first limit is broken, facing along that leg', () => {
    const action = {
      type: 'navigate',
      path: [
        [3, 7],
        [3, 15],
      ],
      speed: 0.4,
    };
    const site = { ...bare, zones: demo.zones.filter(({ id }) => id === 'charger') };
    const [x, y, yaw] = breachOf({ action, decision: decisionAt(site, [4.5, 7, 0], action) });
    // The keep-out begins at 13.8; less the clearance and the robot's front half.
    expect([x, y, yaw]).toEqual([3, 13.35, Math.PI / 2].map((value) => expect.closeTo(value, 2)));
  });

  it('draws a curved jog as an arc', () => {
    const trace = traceOf(motionsOf({ type: 'jog', speed: 1, turnRate: 1, duration: Math.PI }, [0, 0, 0]));
    expect(trace.length).toBeGreaterThan(20);
    for (const [x, y] of trace) expect(Math.hypot(x, y - 1)).toBeCloseTo(1);
  });
});

describe('the timeline', () => {
  const jog = { type: 'jog', speed: 0.1, turnRate: 0, duration: 1 };
  const log = [
    { type: 'intent' },
    { type: 'proposal', task: 0, identity, action: { type: 'retract' } },
    { type: 'decision', proposal: 1, verdict: 'escalate' },
    { type: 'approval', decision: 2 },
    { type: 'decision', proposal: 1, verdict: 'allow' },
    { type: 'permit', proposal: 1 },
    { type: 'latch' },
    { type: 'effect', permit: 5 },
    { type: 'observation' },
    { type: 'outcome', proposal: 1 },
    { type: 'result', task: 0 },
    { type: 'proposal', identity, action: jog },
    { type: 'proposal', identity, action: jog },
    { type: 'proposal', identity: { name: 'second' }, action: jog },
    { type: 'proposal', identity, action: 'nonsense' },
  ].map((body, seq) => {
    const isInFirstStep = seq >= 1 && seq <= 9 && body.type !== 'latch';
    return { ...body, seq, robot: 'picker', step: isInFirstStep ? 1 : body.type === 'proposal' ? seq : undefined };
  });

  it("links a step's records, and groups tasks and each person's jogs", () => {
    const [decision, approval, permit, effect, outcome] = [4, 3, 5, 7, 9].map((seq) => ({ seq }));
    expect(timelineOf(log).entries).toMatchObject([
      { kind: 'task', result: { seq: 10 }, steps: [{ decision, approval, permit, effect, outcome }] },
      { kind: 'event', seq: 6 },
      { kind: 'drive', steps: [{}, {}] },
      { kind: 'drive', steps: [{}] },
      { kind: 'step', step: { action: undefined } },
    ]);
  });

  it('leaves out what has lost its beginning', () => {
    expect(timelineOf(log.slice(2, 11)).entries).toMatchObject([{ kind: 'event', seq: 6 }]);
    expect(timelineOf(log.slice(1, 11)).entries).toMatchObject([{ kind: 'step', step: { outcome: {} } }, {}]);
  });
});

it('never calls a robot stopped or ready on a stale view', () => {
  const [state, frame] = [{ jobs: [], approvals: [] }, { stale: false }];
  expect(statusOf(state, [], frame, false).word).toBe('Ready');
  expect(statusOf(state, [], { stale: true }, false).word).toBe('No readings');
  for (const alerts of [[], [{ tone: 'bad', word: 'Stopped' }]])
    expect(statusOf(state, alerts, frame, true).word).toBe('Stale');
});

it("ages a frame by the server's clock, however wrong that is, and never takes it for fresher than it is", () => {
  const age = new DataAge();
  const AHEAD = 5e11;
  age.notePong(1000, 1010 + AHEAD);
  age.notePong(3000, 3900 + AHEAD);
  expect([age.madeAt(4000 + AHEAD, 7000), age.madeAt(9e9 + AHEAD, 7000)]).toEqual([3990, 7000]);
});

it("keeps the plot's last half minute through a pause and a restart of the clock", () => {
  const times = (nows) => nows.reduce((samples, now) => withSample(samples, { now }), []).map(({ at }) => at);
  expect(times([0, 10, 35, 35, 35])).toEqual([10, 35]);
  expect(times([10, 35, 1, 2])).toEqual([1, 2]);
});

it('zooms about the pointer, and never lets the floor out of sight', () => {
  const [floor, viewport] = [
    { minX: 0, minY: 0, maxX: 26, maxY: 16 },
    { width: 1000, height: 600 },
  ];
  const home = fitted(floor, viewport);
  const zoomed = moved(home, { from: [200, -80], to: [200, -80], factor: 3 }, floor, viewport);
  expect(offsetOf(zoomed, pointAt(home, [200, -80]))).toEqual([expect.closeTo(200), expect.closeTo(-80)]);
  expect(moved(home, { from: [0, 0], to: [1e6, 1e6], factor: 1 }, floor, viewport).centre).toEqual([0, 16]);
});
