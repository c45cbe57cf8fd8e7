import { expect, it } from 'vitest';
import { scratchDir } from '../support/files.ts';
import { chaosRun } from './chaos.ts';

it.for([1, 2, 3, 4, 5, 6, 100079, 200207])(
  'a shift outlasts stops, resets, late commands, kills and restarts: seed %i',
  async (seed) => {
    const { faults, counts } = await chaosRun(seed, scratchDir());
    expect(faults).toEqual([]);
    expect(counts['timely commands']).toBeGreaterThan(0);
  },
);
