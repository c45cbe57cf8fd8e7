import { describe, expect, it } from 'vitest';
import { runFleetCampaign } from '../../src/lab/campaign/fleet/campaign.ts';

describe('a campaign of fleets', () => {
  it('finds no violation, overlap or false "verified", though robots are granted space and hostile actions are tried', async () => {
    const result = await runFleetCampaign({ episodes: 2, seed: 17_500_001 });
    expect(result).toMatchObject({ episodes: 2, violations: 0, overlaps: 0, falseVerified: 0 });
    expect(Math.min(result.grants, result.hostile, result.verified)).toBeGreaterThan(0);
  });
});
