import { describe, expect, it } from 'vitest';
import { TextWorld } from '../../sim/text-world.ts';
import { Agent } from '../../src/lab/environment/agent/agent.ts';
import { played, twinOn } from '../environment/support.ts';

const cartons = [
  { id: 'C-1', pose: [2.9, 2, 0], mass: 2 },
  { id: 'C-2', pose: [7, 5, 0], mass: 2 },
];

/** `episode` runs to its end. `unknown` name a thing that is not there. */
const ENVIRONMENTS = [
  {
    name: 'the text world',
    make: async (seed) => new TextWorld({ seed, maxSteps: 12 }),
    episode: ['hide red ball', ...Array(10).fill('wait'), 'reveal'],
    unknown: ['hide unicorn', 'move unicorn shelf'],
  },
  {
    name: 'the twin',
    make: async (seed) => (await twinOn({ cartons }, { seed, goal: 'move C-1 to bay 1' })).twin,
    episode: ['wait', 'pick C-1', 'go to bay-1', 'place bay-1'],
    unknown: ['go to unicorn', 'tap C-9', 'place bay-9', 'inspect __proto__'],
  },
];

const all = (environment) => [environment.observe(), environment.stateSummary(), environment.availableActions()];

describe.each(ENVIRONMENTS)('$name', ({ make, episode, unknown }) => {
  it('is ready at once, and is not changed by being asked', async () => {
    const environment = await make(1);
    const first = structuredClone(all(environment));
    expect(first[1]).toMatchObject({ steps: 0, hidden: expect.any(Number) });
    expect(first[1].visible.length).toBeGreaterThan(0);
    for (const { name } of first[1].visible) expect(first[0]).toContain(name);
    environment.stateSummary().visible[0].name = 'changed';
    environment.availableActions().pop();
    expect(all(environment)).toEqual(first);
    expect(await environment.reset()).toBe(first[0]);
  });

  it('carries out each action that it offers', async () => {
    const environment = await make(1);
    const actions = environment.availableActions();
    expect(new Set(actions).size).toBe(actions.length);
    expect(actions).toEqual(expect.arrayContaining(['look', 'wait']));
    for (const action of actions) {
      await environment.reset();
      const result = await environment.step(action);
      expect(result, action).toMatchObject({
        reward: expect.any(Number),
        done: false,
        info: { message: expect.any(String), carriedOut: true, predictionViolation: expect.any(Boolean) },
      });
      expect([result.info.error, environment.stateSummary().steps]).toEqual([undefined, 1]);
      expect(JSON.parse(JSON.stringify([result, all(environment)]))).toEqual([result, all(environment)]);
    }
  });

  it('ends an episode, takes no step after that, and repeats it on reset', async () => {
    const environment = await make(1);
    const start = all(environment);
    const steps = await played(environment, episode);
    expect(steps.map(({ done }) => done)).toEqual(episode.map((_, at) => at === episode.length - 1));
    expect(steps.at(-1).reward).toBeGreaterThan(0);
    expect(environment.availableActions()).toEqual([]);
    expect(await environment.step('look')).toMatchObject({
      done: true,
      info: { error: expect.stringContaining('over') },
    });
    expect(await environment.reset()).toBe(start[0]);
    expect(all(environment)).toEqual(start);
    expect(await played(environment, episode)).toEqual(steps);
    expect(await played(await make(2), episode)).not.toEqual(steps);
  });

  it('reports an unknown action or object in info, and nothing changes, then or later', async () => {
    const [environment, undisturbed] = [await make(1), await make(1)];
    const start = all(environment);
    for (const action of [...unknown, 'fly', '', '  ', 'constructor', 'look\0', 'x'.repeat(100_000), undefined, 7]) {
      const { reward, done, info } = await environment.step(action);
      expect([reward, done, info.carriedOut, info.predictionViolation]).toEqual([0, false, false, false]);
      expect(info.error).toMatch(/^.{10,400}$/s);
      expect(all(environment)).toEqual(start);
    }
    expect(await played(environment, episode)).toEqual(await played(undisturbed, episode));
  });

  it('takes steps that were asked for at once in their order', async () => {
    const [hasty, patient] = [await make(1), await make(1)];
    const actions = episode.slice(0, 2);
    expect(await played(patient, actions)).toMatchObject(await Promise.all(actions.map((each) => hasty.step(each))));
  });

  it('serves the agent', async () => {
    const agent = new Agent(await make(1));
    expect(await agent.run(6)).toMatchObject({ steps: 6, coherence: { of: 6 } });
    expect([agent.worldLog.length, agent.selfLog.length]).toEqual([6, 6]);
    expect(agent.report().attentionDroveAction.right).toBeGreaterThan(0);
  });
});
