import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { accuracyOf, Calibration } from '../../src/state/experience/calibration.ts';
import { feedbackOn } from '../../src/state/grounding/feedback.ts';
import { ann, inSeconds, tiny, viewer } from '../audit/support.ts';
import { box } from '../support/bridge.ts';
import { aisle, learner, to } from './support.ts';

const TAP = { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 30 };
const bolted = (policy) =>
  tiny({
    policy,
    cartons: [{ id: 'C-1', pose: [2.4, 1.5, 0], mass: 3, twin: { bolted: true } }],
    zones: [{ id: 'rack-a', kind: 'limit', maxSpeed: 1, polygon: box(2, 1, 3, 2) }],
  });

describe('feedback', () => {
  it('on expecting 50 ms and seeing 1200 is an error of 1150 and an accuracy of 0', () => {
    expect(feedbackOn(50, 1200, 100)).toEqual({ error: 1150, accuracy: 0 });
  });

  it('does not depend on units, and leaves out what was not read', () => {
    const check = (predicted, observed, tolerance) => ({ predicted, observed, tolerance });
    expect(accuracyOf([check(0, 0.01, 0.04), check(0, 10, 40), check(1, null, 1)])).toBe(0.75);
  });
});

describe('calibration', () => {
  const HERE = { action: 'tap', cartonClass: 'light', zone: 'a' };
  const afterMiss = (confidence) => {
    const calibration = new Calibration();
    calibration.note(HERE, confidence, false, 0);
    return (changes) => calibration.corrected(0.9, { ...HERE, ...changes });
  };

  it('lowers confidence most where the miss was, less in like situations, and not elsewhere', () => {
    expect([{}, { zone: 'b' }, { action: 'navigate' }].map(afterMiss(0.9))).toEqual([0.6124, 0.7962, 0.9]);
  });

  it('lowers it less for a miss that was expected', () => {
    expect(afterMiss(0.1)()).toBeGreaterThan(0.85);
  });

  it('brings a confidence that is too high in one place and too low in another to the truth', () => {
    const [calibration, random] = [new Calibration(), seedrandom('calibration')];
    for (let round = 0; round < 2000; round += 1) {
      calibration.note(HERE, 0.9, random() < 0.5, 0.5);
      calibration.note({ action: 'pick' }, 0.6, random() < 0.95, 0.5);
    }
    const { stated, corrected, worst } = calibration.view(true);
    expect(stated.error).toBeCloseTo(0.375, 1);
    expect(stated.bins.map(({ from, count }) => [from, count])).toEqual([
      [0.6, 2000],
      [0.9, 2000],
    ]);
    expect(corrected.error).toBeLessThan(0.05);
    expect(worst[0]).toMatchObject(HERE);
  });
});

describe('in the loop', () => {
  it('every prediction has a confidence, which a confident miss lowers past a restart', async () => {
    const first = await learner(bolted());
    await first.propose({ type: 'inspect', target: 'C-1' });
    await first.bridge.propose({ action: TAP, forecast: { confidence: 0.95 } }, ann);
    expect(first.ofType('proposal').map(({ prediction }) => prediction)).toMatchObject([
      { confidence: 0.9, corrected: 0.9 },
      { confidence: 0.95, corrected: 0.95 },
    ]);
    expect(first.events.surprises().filter(({ kind }) => kind === 'action')).toMatchObject([{ subject: 'carton C-1' }]);
    await first.bridge.close();

    const { bridge, ofType, view } = await learner(bolted(), { log: first.bridge.logDir });
    expect(view().calibration.worst).toMatchObject([
      { action: 'tap', cartonClass: 'light', zone: 'rack-a', hitRate: 0 },
    ]);
    await bridge.propose({ action: TAP, forecast: { confidence: 0.95 } }, ann);
    expect(ofType('proposal')[0].prediction.corrected).toBeLessThan(0.7);
  });

  it('a denial or a stop on request tests no prediction', async () => {
    const { bridge, propose, view } = await learner(aisle());
    await propose(to(9, 5));
    inSeconds(bridge, 1, () => bridge.stop());
    await propose(to(9));
    expect(view().calibration.predictions).toBe(0);
  });

  it('predictions about a carton are withheld from whoever is not shown its mass', async () => {
    const { bridge, propose } = await learner(bolted({ context: [{ roles: ['viewer'], fields: [] }] }));
    await propose(TAP);
    const classes = (who) => bridge.grounding(who).experience.calibration.worst.map(({ cartonClass }) => cartonClass);
    expect([classes(ann), classes(viewer)]).toEqual([['light'], []]);
    expect(bridge.grounding(viewer).experience.calibration.stated.bins).toEqual([]);
    expect(bridge.grounding(viewer).events.filter(({ kind }) => kind === 'action')).toEqual([]);
  });
});
