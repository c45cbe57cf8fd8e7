import { describe, expect, it } from 'vitest';
import { ahead } from '../support/scene.ts';
import { brief, driving, watch } from '../support/watch.ts';

/** What the monitor says at each of these moments, with people at those places. */
function verdicts(...moments) {
  const check = watch(ahead(9, 1), { remembers: true });
  return moments.map(([now, ...positions]) => brief(check(driving(0.2), { now, people: { positions } })).slice(0, 4));
}

describe('a person who leaves the feed', () => {
  it('is taken to walk on toward the robot for a second', () => {
    expect(verdicts([0, [0, 2]], [0.1], [0.5], [0.9], [1], [1.4])).toEqual(['go', 'go', 'slow', 'hold', 'hold', 'go']);
  });

  it('is no longer hidden once someone is seen where they can have walked to', () => {
    expect(verdicts([0, [0, 2]], [0.1], [0.5, [0, 2.9]], [0.9, [0, 3]]).at(-1)).toBe('go');
    expect(verdicts([0, [0, 2]], [0.1], [0.5, [0, 4]], [0.9, [0, 4]]).at(-1)).toBe('hold');
  });
});
