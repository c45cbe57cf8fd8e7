import { describe, expect, it } from 'vitest';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import { isFor, termsSchema } from '../../../safety/plan/terms.ts';
import { required } from '../../../safety/rules/case.ts';
import { snapshotSchema } from '../../../safety/schema/state.ts';
import { ahead, BAY, CARTON, decision, LOAD, pick, place, probe, RETRACT, selfCheck } from '../support/scene.ts';
import { brief, driving, reaching, watch } from '../support/watch.ts';

const cartons = [CARTON];
const loaded = { bays: [BAY], state: { load: LOAD } };
const isRead = (terms) => termsSchema.safeParse(JSON.parse(JSON.stringify(terms))).success;

describe('terms', () => {
  it.each([
    [ahead(1), {}, ['start']],
    [probe(), { cartons }, ['start', 'stroke', 'target']],
    [pick(), { cartons }, ['start', 'stroke', 'target', 'load']],
    [place(), loaded, ['start', 'stroke', 'load']],
    [RETRACT, {}, ['start', 'stroke']],
    [selfCheck('arm'), {}, ['start', 'stroke']],
    [selfCheck('link'), {}, []],
  ])('of %j are read only with every part that it needs', (action, scene, parts) => {
    const { terms } = decision(action, scene);
    const without = (part) =>
      part in terms ? { ...terms, [part]: undefined } : { ...terms, stroke: { ...terms.stroke, [part]: undefined } };
    expect([terms, ...parts.map(without)].map(isRead)).toEqual([true, ...parts.map(() => false)]);
    expect([isFor(terms, 'stop', action.type), isFor(terms, 'stop')]).toEqual([true, false]);
  });

  it('of a drive are not read with a stroke', () => {
    expect(isRead({ ...decision(ahead(1)).terms, stroke: decision(RETRACT).terms.stroke })).toBe(false);
  });

  it('cover no motion of another kind, and no leg that they lack', () => {
    const objections = [
      watch(ahead(9))(reaching(0.1)),
      watch(ahead(9))(driving(0.1, 0, { leg: 9 })),
      watch(pick(), { cartons })(driving(0.1)),
      watch(selfCheck('link'))(driving(0.1)),
    ];
    expect(objections.map((each) => brief(each))).toEqual(Array(4).fill('stop corridor'));
  });
});

describe('readings', () => {
  it('hold no contradiction without its reason', () => {
    const isSound = (fit) => snapshotSchema.safeParse({ fit: { ...ASSUMED_FIT, ...fit } }).success;
    expect([{}, { status: 'contradicted', reason: 'why' }, { status: 'contradicted' }].map(isSound)).toEqual([
      true,
      true,
      false,
    ]);
  });

  it('that a rule relies on are an error when missing', () => {
    expect(required(0, 'the lift')).toBe(0);
    expect(() => required(undefined, 'the lift')).toThrow('the lift is missing');
  });
});
