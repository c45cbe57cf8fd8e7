import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { policySchema } from '../../safety/schema/policy.ts';
import { armAfter } from '../../src/state/grounding/arm.ts';
import { diagnosis } from '../../src/state/grounding/diagnosis.ts';
import { feedbackOn, importanceOf } from '../../src/state/grounding/feedback.ts';
import { Lessons } from '../../src/state/grounding/lessons.ts';
import { Memories } from '../../src/state/grounding/memory.ts';
import { Permanence } from '../../src/state/grounding/permanence.ts';
import { posteriorOf } from '../../src/state/grounding/posterior.ts';
import { priorOf } from '../../src/state/grounding/priors.ts';
import { rankedProbes, worthwhileProbes } from '../../src/state/grounding/probes.ts';

const policy = policySchema.parse({});
const priorFor = (mass, lessons = new Lessons(), color = 'red') =>
  priorOf({ mass, color }, { massTrust: 0.8, capacity: 128 }, lessons);
const tap = (result, force = 40) => ({ probe: 'tap', force, result });
const pick = (result, force = 128) => ({ probe: 'pick', force, result });

function believed(mass, ...readings) {
  const [prior, evidence] = [priorFor(mass), readings.map((reading, record) => ({ record, reading }))];
  return { id: 'C-1', prior, evidence, isKnownFixed: false, ...posteriorOf(prior, evidence).stance(0.99) };
}

describe('a belief', () => {
  const reading = fc.oneof(
    fc.record({
      probe: fc.constantFrom('tap', 'lift', 'pick'),
      force: fc.integer({ min: 1, max: 200 }),
      result: fc.constantFrom('moved', 'stayed', 'limp'),
    }),
    fc.record({ probe: fc.constant('look'), side: fc.constant('left'), result: fc.constantFrom('tight', 'clear') }),
  );
  const mass = fc.option(fc.double({ min: 1e-6, max: 1e6, noNaN: true }), { nil: undefined });

  it('has rivals that add up to 1, whatever is read, and in whatever order', () => {
    const holds = (kg, readings) => {
      const { rivals, movable } = believed(kg, ...readings);
      expect(Object.values(rivals).reduce((sum, each) => sum + each)).toBeCloseTo(1, 2);
      expect(believed(kg, ...readings.toReversed()).movable).toBeCloseTo(movable, 3);
    };
    fc.assert(fc.property(mass, fc.array(reading, { maxLength: 24 }), holds), { seed: 7, numRuns: 100 });
  });

  it('does not take one tap that moves nothing for a bolt', () => {
    const { rivals, movable } = believed(5, tap('stayed'));
    expect(rivals.bolted).toBeLessThan(0.4);
    expect(movable).toBeGreaterThan(0.4);
    for (const rival of ['highFriction', 'wedged', 'heavy', 'sensorMissed'])
      expect(rivals[rival]).toBeGreaterThan(0.03);
  });

  it('learns next to nothing from a tap too weak to slide the claimed mass', () => {
    expect(believed(12).movable - believed(12, tap('stayed')).movable).toBeLessThan(0.05);
  });

  it('names both a bolt and too much weight once the full lift has failed', () => {
    const belief = believed(5, tap('stayed'), pick('stayed'));
    expect(belief.movable).toBeLessThan(0.01);
    expect(diagnosis(belief)).toMatch(/may be fixed in place or too heavy.*no permitted probe tells those apart/);
  });

  it('blames the sensor for a tap that read nothing on a carton that then slid twice', () => {
    expect(believed(5, tap('stayed'), tap('moved'), tap('moved')).rivals.sensorMissed).toBeGreaterThan(0.9);
  });

  it('is left alone by an arm that never bore on the carton', () => {
    expect(believed(5, tap('limp'), tap('limp'))).toMatchObject({ movable: believed(5).movable });
    expect(armAfter(armAfter(0.99, tap('limp')), { probe: 'stroke', result: 'limp' })).toBeLessThan(0.02);
    expect(armAfter(armAfter(0.99, tap('limp')), { probe: 'stroke', result: 'moved' })).toBeGreaterThan(0.99);
  });
});

describe('the choice of a probe', () => {
  const means = { policy, armWorks: 0.99 };
  const kinds = (belief, more = {}) => worthwhileProbes(belief, { ...means, ...more }).map(({ kind }) => kind);

  it('makes the first contact a probe even where it can tell little, and none once it is sure', () => {
    expect(kinds(believed(12))).toContain('tap');
    expect(kinds(believed(5, tap('moved')))).toEqual([]);
  });

  it('lifts a light carton that a tap did not slide, and not one too heavy for that lift', () => {
    expect(kinds(believed(2, tap('stayed')))[0]).toBe('lift');
    expect(kinds(believed(9, tap('stayed')))).not.toContain('lift');
  });

  it('tests the arm while that is in doubt, and nothing once it is known to have failed', () => {
    expect(kinds(believed(5), { armWorks: 0.6 })).toEqual(['stroke']);
    expect(kinds(believed(5), { armWorks: 0.01 })).toEqual([]);
  });

  it('expects as much information as the readings then bring on average', () => {
    const entropy = (p) => -p * Math.log2(p) - (1 - p) * Math.log2(1 - p);
    const { chance, gain } = rankedProbes(believed(5), { ...means, isForCallOnly: true }).find(
      ({ kind }) => kind === 'tap',
    );
    const [moved, stayed] = ['moved', 'stayed'].map((result) => entropy(believed(5, tap(result)).movable));
    expect(gain).toBeCloseTo(entropy(believed(5).movable) - chance * moved - (1 - chance) * stayed, 2);
  });

  it('stays within the cap, and gentle with a carton that is known not to move', () => {
    const strong = { ...means, policy: policySchema.parse({ maxForce: { probe: 150 } }) };
    const most = (belief, more) =>
      Math.max(...rankedProbes(belief, { ...strong, ...more }).map(({ action }) => action.maxForce ?? 0));
    expect([most(believed(5)), most(believed(5), { cap: 25 }), most({ ...believed(5), isKnownFixed: true })]).toEqual([
      150, 25, 40,
    ]);
  });
});

describe('lessons', () => {
  it('shift the prior of a color, and of no other', () => {
    const lessons = new Lessons();
    const { prior, evidence } = believed(5, tap('stayed'), pick('stayed'));
    for (let carton = 0; carton < 20; carton += 1) lessons.learn('blue', prior.movable, posteriorOf(prior, evidence));
    expect(priorFor(5, lessons, 'blue').movable).toBeLessThan(0.25);
    expect(priorFor(5, lessons, 'red').movable).toBe(prior.movable);
  });

  it('make probes count for less when they keep contradicting each other', () => {
    const lessons = new Lessons();
    const { prior, evidence } = believed(5, tap('stayed'), tap('moved'), tap('moved'), pick('moved'));
    for (let carton = 0; carton < 20; carton += 1) lessons.learn('red', prior.movable, posteriorOf(prior, evidence));
    expect(lessons.misread).toBeGreaterThan(0.2);
  });
});

describe('memory', () => {
  const event = (record, more) => ({
    record,
    subject: 'a',
    claim: 'blocked',
    text: 'a is blocked',
    importance: 0.3,
    ...more,
  });

  it('is made of one important event, or of three lesser ones', () => {
    const memories = new Memories();
    memories.support(event(1, { subject: 'b', importance: 0.9 }));
    for (const record of [2, 3]) memories.support(event(record));
    expect(memories.ranked().map(({ subject }) => subject)).toEqual(['b']);
    memories.support(event(4));
    expect(memories.about('a')).toMatchObject({ count: 3, since: 4 });
  });

  it('is retired by a contradiction, which ranks first in its place', () => {
    const memories = new Memories();
    memories.support(event(1, { importance: 0.8 }));
    memories.support(event(2, { subject: 'b', importance: 1 }));
    memories.contradict(event(3, { claim: 'clear', text: 'a is clear', importance: 0.1 }));
    memories.contradict(event(4, { subject: 'c', claim: 'clear' }));
    expect(memories.ranked()).toMatchObject([{ text: 'a is clear', replaces: 'a is blocked' }, { subject: 'b' }]);
  });
});

it('a thing out of sight is believed to be there with growing doubt, and finding it gone or back is a surprise', () => {
  const things = new Permanence(10);
  const seen = (at) => ({ place: 'table', source: 'camera', at });
  things.told('cup', seen(0));
  const [soon, later, much] = [1, 10, 1e6].map((now) => things.whereabouts('cup', now).confidence);
  expect(soon > later && later > much && much > 0.5).toBe(true);
  expect(things.saw('cup', seen(1), false)).toBeUndefined();
  expect([things.missed('cup', 2)?.kind, things.missed('cup', 3)]).toEqual(['gone', undefined]);
  expect(things.whereabouts('cup', 3)).toMatchObject({ confidence: 0.1, observed: { at: 1 } });
  expect(things.saw('cup', seen(4), false)?.kind).toBe('back');
});

it('importance and accuracy are scaled and clamped', () => {
  expect([45, 78, 1200, -45].map((value) => importanceOf(value))).toEqual([0.45, 0.78, 1, 0.45]);
  expect(feedbackOn(50, 1200, 100)).toEqual({ error: 1150, accuracy: 0 });
  expect(
    [feedbackOn(50, 75, 100), feedbackOn(true, true, 0), feedbackOn(true, false, 0)].map(({ accuracy }) => accuracy),
  ).toEqual([0.75, 1, 0]);
});
