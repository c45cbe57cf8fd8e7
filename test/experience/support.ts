import { experienceSchema } from '../../adapters/ports/experience.ts';
import { logOptions, tiny } from '../audit/support.ts';
import { box, bridgeOn } from '../support/bridge.ts';

/** A long, empty aisle, with the robot at its left end. */
export const aisle = (changes = {}) =>
  tiny({
    bounds: [
      [0, 0],
      [30, 4],
    ],
    robots: [{ id: 'picker', pose: [1.5, 2, 0] }],
    zones: [{ id: 'aisle-2', kind: 'limit', maxForce: 200, polygon: box(6, 0, 10, 4) }],
    bays: [],
    cartons: [],
    ...changes,
  });

export const to = (x, speed = 1.2, y = 2) => ({ type: 'navigate', path: [[x, y]], speed });
export const dropAt = (x, more = {}) => ({ type: 'drop', id: 'pallet', polygon: box(x, 1.5, x + 0.5, 2.5), ...more });

/** A bridge, with what it has learned. Each view is held against its schema. */
export async function learner(site, options = {}) {
  const opened = await bridgeOn(site, { logOptions, ...options });
  const { experience, scene } = opened.bridge.journal.world.grounding;
  const view = (shows = () => true, isWhole = true) => experienceSchema.parse(experience.view(shows, isWhole));
  return {
    ...opened,
    experience,
    view,
    trustIn: (name, kind) => view().trust.find((each) => each.name === name && (!kind || each.kind === kind)),
    memories: (claim) => scene.memories.ranked().filter((memory) => memory.claim === claim),
    events: scene.events,
  };
}

export const scripted = (name, ...moves) => ({
  name,
  begin() {
    const left = [...moves];
    return async () => left.shift();
  },
});
