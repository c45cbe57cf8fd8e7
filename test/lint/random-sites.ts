import seedrandom from 'seedrandom';
import { parseSite } from '../../adapters/files/site.ts';
import { ALL_ABILITIES } from '../../safety/schema/abilities.ts';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { firstState } from '../../src/state/assumed.ts';
import { Grounding } from '../../src/state/grounding/grounding.ts';
import { groundingView } from '../../src/state/grounding/view.ts';
import { ANA, box } from '../report/support.ts';

/** A room that a wall with one door divides, with cartons of any size among the clutter on the far side. */
export function clutteredSite(seed) {
  const random = seedrandom(String(seed));
  const between = (low, high) => low + (high - low) * random();
  const [door, width] = [between(1, 4), between(0.75, 1.3)];
  const clutter = [0, 1, 2].map((index) => {
    const [x, y] = [between(5.5, 8.5), between(0, 5)];
    return { id: `rack-${index}`, polygon: box(x, y, x + between(0.2, 1.5), y + between(0.2, 1.5)) };
  });
  return parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [10, 6],
    ],
    obstacles: [
      { id: 'south', polygon: box(4, 0, 4.3, door) },
      { id: 'north', polygon: box(4, door + width, 4.3, 6) },
      ...clutter,
    ],
    bays: [{ id: 'bay-1', pose: [1.5, 4.5, 0], size: [1.2, 1.2] }],
    robots: [{ id: 'picker', pose: [2, 2, 0] }],
    cartons: [0, 1, 2, 3].map((index) => ({
      id: `C-${index}`,
      pose: [between(5, 9.5), between(0.5, 5.5), between(0, 3)],
      size: [between(0.25, 0.9), between(0.25, 0.5)],
    })),
  });
}

/** For each carton that stands on free floor: whether lint passes it, and whether the planner sets out to fetch it. */
export async function verdictsOn(loaded) {
  const { site } = loaded;
  const [robot] = site.robots;
  const { findings } = lintSite(loaded);
  const cartons = new Map(site.cartons.map((carton) => [carton.id, carton]));
  const untaught = new Grounding({ site, robot, cartons, run: { robot: robot.id, abilities: ALL_ABILITIES } });
  const verdicts = [];
  for (const { id } of site.cartons) {
    const codes = findings.filter(({ subject }) => subject === id).map(({ code }) => code);
    if (codes.includes('carton.buried') || codes.includes('carton.overlap')) continue;
    const first = await builtInPlanner.begin()({
      task: { carton: id, bay: 'bay-1' },
      identity: ANA,
      site,
      robot,
      state: firstState(site, robot),
      grounding: groundingView(untaught, undefined, { carton: id, most: 1 }),
      now: 0,
      people: [],
      history: [],
      signal: new AbortController().signal,
    });
    verdicts.push({ id, lint: codes.length === 0, planner: 'action' in first });
  }
  return verdicts;
}
