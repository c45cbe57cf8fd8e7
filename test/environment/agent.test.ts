import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { TextWorld } from '../../sim/text-world.ts';
import { Agent } from '../../src/lab/environment/agent/agent.ts';

async function follow(agent, actions) {
  const steps = [];
  for (const action of actions) steps.push(await agent.step(action));
  return steps;
}

/** The text world with some of its methods replaced. */
function altered(world, changes) {
  const methods = ['reset', 'observe', 'step', 'availableActions', 'stateSummary', 'truth'];
  return { ...Object.fromEntries(methods.map((name) => [name, world[name].bind(world)])), ...changes };
}

describe('the agent in the text world', () => {
  it('keeps a hidden object in mind with growing doubt, and predicts it on reveal', async () => {
    const agent = new Agent(new TextWorld());
    const ball = () => agent.beliefs().find(({ name }) => name === 'red ball');
    await follow(agent, ['move red ball shelf', 'hide red ball']);
    const early = ball();
    await follow(agent, ['look', 'look']);
    expect(ball()).toMatchObject({ place: 'shelf', isInView: false });
    expect(ball().confidence).toBeLessThan(early.confidence);
    expect(ball().confidence).toBeGreaterThan(0.5);
    const { action, self } = await agent.step();
    expect([action, self.attention.item, self.surprises]).toEqual(['reveal', 'red ball', []]);
    expect(agent.report()).toMatchObject({
      reward: 0.3,
      objectPermanence: { right: 3, of: 3 },
      predictedOnReveal: { right: 1, of: 1 },
      violationDetection: { score: null },
    });
  });

  it('without memory, loses a hidden object and is surprised to find it', async () => {
    const agent = new Agent(new TextWorld(), { memory: false });
    const [, , revealed] = await follow(agent, ['hide red ball', 'look', 'reveal']);
    expect(revealed.self.surprises).toMatchObject([{ name: 'red ball', error: 1, accuracy: 0, surprise: 1 }]);
    expect(agent.report()).toMatchObject({
      objectPermanence: { right: 0, of: 2 },
      predictedOnReveal: { right: 0, of: 1 },
      violationDetection: { score: 0, falseAlarms: 1 },
      coherence: { right: 2, of: 3 },
    });
  });

  it.each([1, 2, 3, 4, 5])('scores worse without memory (seed %i)', async (seed) => {
    const [whole, forgetful] = await Promise.all(
      [true, false].map((memory) => new Agent(new TextWorld({ seed }), { memory }).run(200)),
    );
    for (const key of ['objectPermanence', 'predictedOnReveal', 'violationDetection', 'coherence']) {
      expect(whole[key].score, key).toBe(1);
      expect(whole[key].of, key).toBeGreaterThan(10);
      expect(forgetful[key].score, key).toBeLessThan(0.95);
    }
  });

  it('turns to what surprised it: it reveals what vanished, and looks at what came back', async () => {
    const agent = new Agent(new TextWorld({ seed: 2 }));
    const answers = new Set();
    for (let wait = 0; wait < 200; wait++) {
      if (wait % 10 === 0 && agent.beliefs()[0].isInView) await agent.step(`hide ${agent.beliefs()[0].name}`);
      const [surprise] = (await agent.step('wait')).self.surprises;
      if (!surprise) continue;
      const { action, self } = await agent.step();
      expect(self.attention).toMatchObject({ item: surprise.name, reason: 'surprise' });
      answers.add(`${surprise.observed ? 'came back' : 'vanished'}: ${action}`);
    }
    expect([...answers].sort()).toEqual(['came back: look', 'vanished: reveal']);
  });

  it('logs one observation and one self-model state a step, the same for the same seed', async () => {
    const [agent, again] = [1, 2].map(() => new Agent(new TextWorld({ seed: 9 })));
    expect(await agent.run(50)).toEqual(await again.run(50));
    expect([agent.worldLog, agent.selfLog]).toEqual([again.worldLog, again.selfLog]);
    const numbers = Array.from({ length: 50 }, (_, at) => at + 1);
    for (const log of [agent.worldLog, agent.selfLog]) expect(log.map(({ step }) => step)).toEqual(numbers);
    expect(agent.selfLog.every(({ confidence }) => confidence > 0 && confidence < 1)).toBe(true);
  });

  it('learns to be less sure of a wait than of its own acts', async () => {
    const agent = new Agent(new TextWorld());
    await agent.run(400);
    const sureOf = (verb) => agent.selfLog.findLast(({ action }) => action.startsWith(verb)).confidence;
    expect(Math.abs(sureOf('wait') - 0.7)).toBeLessThan(0.1);
    expect(sureOf('reveal')).toBeGreaterThan(0.8);
  });

  it('stops with the episode, and refuses what it cannot do', async () => {
    const world = new TextWorld({ maxSteps: 5 });
    const agent = new Agent(world);
    await expect(agent.step('hide red bal')).rejects.toThrow('Did you mean "hide red ball"?');
    await expect(agent.run(-1)).rejects.toThrow('whole number');
    expect((await agent.run(50)).steps).toBe(5);
    await expect(agent.step()).rejects.toThrow('over');
    world.reset();
    await expect(agent.step()).rejects.toThrow('without the agent');
  });
});

describe('each score can fall', () => {
  it('permanence, when a hidden object is taken away, until the agent finds that out', async () => {
    const world = new TextWorld();
    let isStolen = false;
    const left = (things) => things.filter(({ name }) => !isStolen || name !== 'red ball');
    const agent = new Agent(
      altered(world, {
        stateSummary: () => ({ ...world.stateSummary(), visible: left(world.stateSummary().visible) }),
        truth: () => ({ things: left(world.truth().things), wasViolation: false }),
      }),
    );
    await agent.step('hide red ball');
    isStolen = true;
    const [, , revealed] = await follow(agent, ['look', 'look', 'reveal']);
    expect(revealed.self.surprises).toMatchObject([{ name: 'red ball', observed: false }]);
    expect(agent.report()).toMatchObject({
      objectPermanence: { right: 2, of: 4 },
      predictedOnReveal: { right: 0, of: 1 },
      coherence: { right: 3, of: 4 },
    });
    isStolen = false;
    expect((await agent.step('look')).self.surprises[0]).toMatchObject({ name: 'red ball', observed: true });
  });

  it('detection, when a violation leaves nothing to see', async () => {
    const world = new TextWorld({ screen: false });
    const agent = new Agent(altered(world, { truth: () => ({ ...world.truth(), wasViolation: true }) }));
    expect((await agent.run(4)).violationDetection).toMatchObject({ score: 0, missed: 4 });
  });

  it('attention, when the actions are drawn at random', async () => {
    const world = new TextWorld();
    const [agent, random] = [new Agent(world), seedrandom('actions')];
    for (let step = 0; step < 200; step++) {
      const actions = world.availableActions();
      await agent.step(actions[Math.floor(random() * actions.length)]);
    }
    expect(agent.report().attentionDroveAction.score).toBeLessThan(0.4);
    expect((await new Agent(new TextWorld()).run(200)).attentionDroveAction.score).toBeGreaterThan(0.8);
  });

  it('attention, when the actions do not reach their object', async () => {
    const world = new TextWorld({ screen: false });
    const agent = new Agent(altered(world, { step: () => world.step('move green book floor') }));
    await agent.step();
    expect(agent.report().attentionDroveAction).toEqual({ score: 0, right: 0, of: 1 });
  });
});

it('acts the same without the truth and the flags, and then scores only what it can', async () => {
  const [world, blinded] = [new TextWorld(), new TextWorld()];
  const step = (action) => {
    const { carriedOut } = blinded.step(action).info;
    return { reward: 0, done: false, info: { carriedOut, reached: [], predictionViolation: false } };
  };
  const [agent, blind] = [new Agent(world), new Agent(altered(blinded, { truth: undefined, step }))];
  await agent.run(100);
  expect(await blind.run(100)).toMatchObject({ objectPermanence: { score: null }, coherence: { score: null } });
  expect(blind.selfLog).toEqual(agent.selfLog);
});
