import { describe, expect, it } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { edgeGap, edgesOf, encloses, rectangle } from '../../../safety/geometry/plane.ts';

const { site, twin, warnings } = loadSite();
const racks = site.obstacles.map(({ polygon }) => polygon);
const cartons = site.cartons.map(({ id, pose, size }) =>
  rectangle(twin.cartons.find((truth) => truth.id === id)?.pose ?? pose, size),
);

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

  it('stands its cartons clear of the racks and of each other', () => {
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
