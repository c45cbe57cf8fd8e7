import { BoxIndex } from '../box-index.ts';
import { cached } from '../cached.ts';
import { boxOf, contains, placed, polygonToPolygon, rectangle, rectangleAt, seenFrom } from '../geometry.ts';
import type { Area, Grid, Layout, Point, Polygon, Pose, RackBuild } from '../types.ts';

/** A map shows a rack as a laser saw it, up to this much larger than it is. */
const HALO = 0.15;
const BACK_PANEL = 0.001;

const outlineOf = cached(({ pose, size }: RackBuild) => rectangleAt(pose, size));

/** The dividers and the back panel, which run through all levels. */
function framesOf({ id, pose, size: [length, depth], slots, upright }: RackBuild): Area[] {
  const dividers = Array.from({ length: slots + 1 }, (_, index) => {
    const x = (index / slots - 0.5) * length;
    return rectangle(
      Math.max(-length / 2, x - upright / 2),
      -depth / 2,
      Math.min(length / 2, x + upright / 2),
      depth / 2,
    );
  });
  const back = rectangle(-length / 2, -BACK_PANEL - depth / 2, length / 2, -depth / 2);
  return [...dividers, back].map((polygon) => ({ id, polygon: placed(polygon, pose) }));
}

function withoutRacks(map: Grid, racks: readonly RackBuild[]): Grid {
  const { width, height, resolution, origin } = map;
  const cells = map.cells.slice();
  for (const { pose, size } of racks) {
    const halo = rectangleAt(pose, [size[0] + 2 * HALO, size[1] + 2 * HALO]).map((corner) => seenFrom(origin, corner));
    const { minX, minY, maxX, maxY } = boxOf(halo);
    const first = (low: number): number => Math.max(0, Math.floor(low / resolution));
    for (let row = first(minY); row < height && row * resolution < maxY; row++) {
      for (let column = first(minX); column < width && column * resolution < maxX; column++) {
        if (contains(halo, [(column + 0.5) * resolution, (row + 0.5) * resolution])) cells[row * width + column] = 0;
      }
    }
  }
  return { ...map, cells };
}

/** To the base and the laser, a rack is one block. */
export function atFloor(layout: Layout): Layout {
  const blocks = (layout.racks ?? []).map((rack) => ({ id: rack.id, polygon: outlineOf(rack) }));
  return blocks.length > 0 ? { ...layout, obstacles: [...layout.obstacles, ...blocks] } : layout;
}

/** To the arm and the cartons, it is its frames. Shelves are the referee's matter. */
export function atArm(layout: Layout): Layout {
  const { map, obstacles, racks = [] } = layout;
  return { ...layout, map: map && withoutRacks(map, racks), obstacles: [...obstacles, ...racks.flatMap(framesOf)] };
}

export class Racks {
  readonly isEmpty: boolean;
  private readonly index: BoxIndex<RackBuild>;

  constructor({ racks = [] }: Layout) {
    this.isEmpty = racks.length === 0;
    this.index = new BoxIndex(racks, (rack) => boxOf(outlineOf(rack)));
  }

  at([x, y]: Point | Pose): RackBuild | undefined {
    return this.index.within({ minX: x, minY: y, maxX: x, maxY: y }).find((rack) => contains(outlineOf(rack), [x, y]));
  }

  /** The racks with a shelf or a top that cuts through a body which spans these heights. */
  cutting(polygon: Polygon, bottom: number, top: number): RackBuild[] {
    return this.index.within(boxOf(polygon)).filter((rack) => {
      const { levels, shelf, height = Infinity } = rack;
      const isCut = top > height || levels.some((level) => bottom < level && top > level - shelf);
      return isCut && polygonToPolygon(polygon, outlineOf(rack)) <= 0;
    });
  }
}
