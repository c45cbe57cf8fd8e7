import { describe, expect, it } from 'vitest';
import { ahead, rig, run } from './rig.ts';

const MOVE = { type: 'move', at: 1, carton: 'C', pose: [2, 1, 0] };
const spec = { cartons: [ahead(0.2)], twin: { events: [MOVE] } };
const resumed = (link) => rig({ ...spec, link: { resume: link.snapshot() } });

describe('the move event', () => {
  it('puts the carton elsewhere at its time, where the camera then sees it', () => {
    const link = rig(spec);
    expect(run(link, 0.96).at(-1).camera.cartons[0].pose).toEqual(ahead(0.2).pose);
    expect(run(link, 0.04).at(-1).camera.cartons[0].pose).toEqual(MOVE.pose);
  });

  it('still comes in a twin that was resumed before it', () => {
    const link = rig(spec);
    run(link, 0.4);
    const next = resumed(link);
    run(next, 1);
    expect(next.truth().cartons.C).toEqual(MOVE.pose);
  });

  it('does not come again in a twin that was resumed after it', () => {
    const link = rig(spec);
    run(link, 2);
    link.relocate('C', [3, 3, 0]);
    const next = resumed(link);
    run(next, 1);
    expect(next.truth().cartons.C).toEqual([3, 3, 0]);
  });
});
