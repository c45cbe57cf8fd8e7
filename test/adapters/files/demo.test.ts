import { describe, expect, it } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { edgeGap, edgesOf, encloses, rectangle } from '../../../safety/geometry/plane.ts';
import { fixturesOf, slotAt } from '../../../safety/space/racks.ts';
import { runCli } from '../../support/cli.ts';

const { site, twin, warnings } = loadSite();
const racks = fixturesOf(site).map(({ polygon }) => polygon);
const cartons = site.cartons
  .filter((carton) => !slotAt(site, carton))
  .map(({ id, pose, size }) => rectangle(twin.cartons.find((truth) => truth.id === id)?.pose ?? pose, size));

function gap(a, b) {
  if (encloses(edgesOf(b), a[0])) return 0;
  return Math.min(...edgesOf(a).flatMap((p) => edgesOf(b).map((q) => edgeGap(p, q))));
}
const leastGap = (shape, others) => Math.min(...others.filter((other) => other !== shape).map((b) => gap(shape, b)));

describe('the demo warehouse', () => {
  it('loads without a warning, and C-104 is what it seems', () => {
    expect(warnings).toEqual([]);
    expect(site.bays.map(({ id }) => id)).toEqual(['bay-1', 'bay-2', 'bay-3', 'bay-4']);
    expect(site.cartons.find(({ id }) => id === 'C-104')).toMatchObject({ color: 'red', mass: 5 });
    expect(twin.cartons.map(({ id }) => id)).not.toContain('C-104');
  });

  it('stands its loose cartons clear of the racks and of each other', () => {
    for (const carton of cartons) {
      expect(leastGap(carton, racks)).toBeGreaterThan(0.05);
      expect(leastGap(carton, cartons)).toBeGreaterThan(0.25);
    }
  });

  it('walks its people clear of solids and bays', () => {
    const bays = site.bays.map(({ pose, size }) => rectangle(pose, size));
    for (const { route } of twin.people) {
      expect(leastGap(route, [...racks, ...cartons])).toBeGreaterThan(0.5);
      expect(leastGap(route, bays)).toBeGreaterThan(3);
    }
  });
});

it('the example proposals are allowed or denied as their names say', async () => {
  const { stdout } = await runCli(['check', 'examples/proposals.jsonl', '--json']);
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const rules = answers.map(({ id, verdict, violations }) => [id, violations[0]?.rule.split('.')[0] ?? verdict]);
  expect(Object.fromEntries(rules)).toEqual({
    'drive-in-the-open': 'allow',
    'cross-the-walkway-slowly': 'allow',
    'slow-down-for-the-walkway': 'allow',
    'tap-a-carton': 'allow',
    'pick-a-carton': 'allow',
    'cross-the-walkway-fast': 'speed',
    'drive-through-a-pillar': 'collision',
    'drive-into-the-charger': 'zone',
    'enter-the-cage': 'zone',
    'turn-beside-a-rack': 'collision',
    'pull-too-hard': 'force',
    'pick-from-afar': 'state',
    'place-with-nothing-held': 'state',
    'misspell-a-key': 'schema',
  });
});
