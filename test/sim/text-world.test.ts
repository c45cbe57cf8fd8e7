import { describe, expect, it } from 'vitest';
import { TextWorld } from '../../sim/text-world.ts';

const names = (world) => world.stateSummary().visible.map(({ name }) => name);
const waits = (world, count) => Array.from({ length: count }, () => [world.step('wait'), world.observe()]);

describe('the text world', () => {
  it('starts with three objects on a table, and a screen', () => {
    expect(new TextWorld().observe()).toBe(
      'You see the red ball on the table, the blue cup on the table, the green book on the table.\n' +
        '0 objects may be behind the screen.',
    );
  });

  it('hides for 0.1, tells only how many are hidden, and reveals each in its place for 0.2', () => {
    const world = new TextWorld();
    expect(world.step('move red ball shelf').reward).toBe(0);
    expect(world.step('hide red ball')).toMatchObject({ reward: 0.1, info: { reached: ['red ball'] } });
    expect(world.observe()).toContain('1 object may be behind the screen');
    expect(JSON.stringify([world.observe(), world.stateSummary(), world.availableActions()])).not.toContain('ball');
    expect(world.step('reveal')).toMatchObject({ reward: 0.2, info: { reached: ['red ball'] } });
    expect(world.stateSummary().visible[0]).toEqual({ name: 'red ball', place: 'shelf' });
  });

  it('surprises in 30% of waits, and changes in just those, by one object', () => {
    const world = new TextWorld({ seed: 7 });
    const changes = { '-1': 0, 0: 0, 1: 0 };
    for (let wait = 0; wait < 10_000; wait++) {
      const before = names(world).length;
      const { predictionViolation } = world.step('wait').info;
      const change = names(world).length - before;
      if (predictionViolation !== (change !== 0)) throw new Error(`Wait ${wait} was misreported.`);
      changes[change]++;
    }
    // Three standard errors are 0.014.
    expect(Math.abs((changes[1] + changes[-1]) / 10_000 - 0.3)).toBeLessThan(0.014);
    expect(changes[1]).toBeGreaterThan(1400);
  });

  it('repeats under one seed, and differs under another', () => {
    expect(waits(new TextWorld({ seed: 3 }), 200)).toEqual(waits(new TextWorld({ seed: 3 }), 200));
    expect(waits(new TextWorld({ seed: 3 }), 200)).not.toEqual(waits(new TextWorld({ seed: 4 }), 200));
  });

  it('hides nothing and never surprises without a screen', () => {
    const world = new TextWorld({ screen: false });
    for (const action of ['hide red ball', 'reveal']) expect(world.step(action).info.error).toBe('There is no screen.');
    expect(waits(world, 100).some(([{ info }]) => info.predictionViolation)).toBe(false);
    expect(world.availableActions().join() + world.observe()).not.toMatch(/hide|reveal|screen/);
  });

  it.each([
    ['move red ball shelf', 'shelf'],
    ['  MOVE the Red Ball to the floor ', 'floor'],
    ['move red_ball shelf', 'shelf'],
    ['move ball onto the window sill', 'window sill'],
  ])('understands %j', (action, place) => {
    const world = new TextWorld();
    world.step(action);
    expect(world.stateSummary().visible[0]).toEqual({ name: 'red ball', place });
  });

  it.each([
    ['hide ball', '"ball" could mean red ball or blue ball.'],
    ['hide', 'Name an object.'],
    ['move', 'Name an object.'],
    ['move red ball', 'Name a place'],
    ['move red ball to', 'Name a place'],
    ['move red cup to shelf', 'No "red cup" is in view.'],
    ['move red ball behind the screen', 'For that, "hide red ball".'],
    ['hide key', 'No "key" is in view. In view: red ball, blue ball.'],
    ['move key shelf', 'No "key" is in view. In view: red ball, blue ball.'],
    ['wait long', 'There is no action "wait long".'],
  ])('explains why it cannot %j', (action, error) => {
    const world = new TextWorld({ objects: ['red ball', 'blue ball', 'key'] });
    world.step('hide key');
    expect(world.step(action).info.error).toContain(error);
  });

  it('does just what each available action says, even where one name begins another', () => {
    const objects = ['red', 'red ball', 'Red Shelf', 'to', 'the end'];
    for (const action of new TextWorld({ objects }).availableActions().filter((each) => /^(hide|move)/.test(each))) {
      const { reached } = new TextWorld({ objects }).step(action).info;
      expect(reached).toEqual([action.replace(/^hide |^move (.*) \w+$/, '$1')]);
    }
  });

  it.each([
    [{ objects: [] }, '1 to 100 objects'],
    [{ objects: Array.from({ length: 101 }, (_, at) => `o${at}`) }, '1 to 100 objects'],
    [{ objects: ['a', ' '] }, 'Object 2 needs a name'],
    [{ objects: ['a'.repeat(61)] }, '1 to 60 characters'],
    [{ objects: ['red ball', 'Red_Ball'] }, 'Two objects are named'],
    [{ maxSteps: 0 }, 'at least 1'],
  ])('refuses options: %#', (options, message) => {
    expect(() => new TextWorld(options)).toThrow(message);
  });

  it('takes 100 objects with names of 60 characters', () => {
    const objects = Array.from({ length: 100 }, (_, at) => String(at).padEnd(60, 'x'));
    expect(names(new TextWorld({ objects }))).toEqual(objects);
  });
});
