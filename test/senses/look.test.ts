import { describe, expect, it } from 'vitest';
import { steadyDetections } from '../../src/control/detections.ts';
import { bridgeOn, hall } from '../support/bridge.ts';

describe('a carton that is moved while the robot looks at it', () => {
  it.for([
    ['out of sight', [0.5, 0.5, 0]],
    ['a little aside', [2.9, 2.4, 0]],
  ])('%s is not verified, however late in the look', async ([, pose]) => {
    const outcomeAt = async (at) => {
      const { bridge, propose } = await bridgeOn(
        hall({ twin: { events: [{ at, type: 'move', carton: 'C-1', pose }] } }),
      );
      const { outcome } = await propose({ type: 'inspect', target: 'C-1' });
      return { outcome, end: bridge.truth().seconds };
    };
    const { outcome, end } = await outcomeAt(100);
    expect(outcome).toBe('verified');
    for (const early of [0.05, 0.1, 0.2, 0.3]) expect((await outcomeAt(end - early)).outcome).toBe('failed');
  });
});

it('a detector that misses a frame, or misplaces a carton in one, is believed once it shows the carton again', () => {
  const framesOf = (...places) =>
    places.map((x, at) => ({ at, cartons: x ? [{ id: 'C', pose: [x, 0, 0], elevation: 0 }] : [] }));
  expect(steadyDetections(framesOf(1, 1, 1, null), 3)).toEqual([]);
  expect(steadyDetections(framesOf(1, 2, 1, null, 1), 3)).toMatchObject([{ pose: [1, 0, 0], frames: 3 }]);
});
