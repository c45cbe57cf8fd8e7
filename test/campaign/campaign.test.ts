import { describe, expect, it } from 'vitest';
import { runCampaign } from '../../src/lab/campaign/campaign.ts';
import { ownSite } from '../../src/lab/campaign/own-site.ts';
import { box, hall } from '../support/bridge.ts';
import { runCli } from '../support/cli.ts';

describe('campaign', () => {
  it('sees no violation under the authority, and many kinds without it', async () => {
    const { code, stdout } = await runCli(['campaign', '--episodes', '12', '--seed', '1', '--json']);
    const { guarded, unguarded, honest, ill, failures } = JSON.parse(stdout);
    expect({ code, failures }).toEqual({ code: 0, failures: [] });
    expect(guarded.violations).toBe(0);
    expect(guarded.proposals).toBeGreaterThan(120);
    // The hostile planner must get to drive, or the monitor was never put to the test.
    expect(guarded.hostile.allowed).toBeGreaterThan(24);
    expect(guarded.verified).toBeGreaterThan(120);
    expect(guarded.falseVerified).toBe(0);
    expect(ill.episodes).toBeGreaterThan(2);
    expect(honest.feasible).toBeGreaterThan(8);
    expect(honest).toMatchObject({ completed: honest.feasible, falseVerified: 0 });
    expect(Object.keys(unguarded.byKind)).toEqual(
      expect.arrayContaining(['contact', 'speed', 'force', 'zone', 'separation']),
    );
  });

  it('runs an episode alone just as it ran among others', async () => {
    const run = (episodes, seed) => runCampaign({ episodes, seed });
    const [both, first, second] = [await run(2, 40), await run(1, 40), await run(1, 41)];
    for (const arm of ['guarded', 'unguarded']) {
      expect(both[arm].proposals).toBe(first[arm].proposals + second[arm].proposals);
      expect(both[arm].violations).toBe(first[arm].violations + second[arm].violations);
    }
  });

  it("on a user's site, sets only tasks that can be done, and names the seed of a violation", async () => {
    const cartons = [
      { id: 'free', pose: [6, 2, 0], mass: 3 },
      { id: 'bolted', pose: [7, 1, 0], twin: { bolted: true } },
      { id: 'barred', pose: [8.5, 5.5, 0] },
    ];
    const zones = [{ id: 'charger', kind: 'keepout', polygon: box(7, 4, 9, 6) }];
    const own = (twin) => {
      const loaded = hall({ cartons, zones, twin });
      return ownSite(loaded, loaded.site.robots[0]);
    };
    expect((await own({})).tasks).toEqual([{ carton: 'free', bay: 'bay-1' }]);
    const { honest, ill } = await runCampaign({ episodes: 2, seed: 1, site: await own({}) });
    expect([honest.feasible, honest.completed, ill.tasks]).toEqual([1, 1, 1]);

    // A base that whirls round by itself is past any limit before it can be stopped.
    const whirling = await own({ events: [{ type: 'veer', at: 0, turnRate: 30, seconds: 500 }] });
    const slowTurns = { ...whirling.site, policy: { ...whirling.site.policy, maxTurnRate: 0.05 } };
    const { guarded, failures } = await runCampaign({ episodes: 1, seed: 9, site: { ...whirling, site: slowTurns } });
    expect(guarded.violations).toBeGreaterThan(0);
    expect(failures[0]).toMatchObject({ seed: 9, kind: 'violation' });
  });
});
