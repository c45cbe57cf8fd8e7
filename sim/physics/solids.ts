import { BoxIndex } from '../box-index.ts';
import { cached } from '../cached.ts';
import { type Edge, edgesOf, traceGrid, turnedInsideOut } from '../edges.ts';
import { type Box, boxOf, contains, placed, rectangle } from '../geometry.ts';
import { cellAt } from '../grid.ts';
import type { Area, Grid, Layout, Point } from '../types.ts';

const indexed = (edges: Edge[]): BoxIndex<Edge> => new BoxIndex(edges, ({ a, b }) => boxOf([a, b]));
const mapEdges = cached((map: Grid) => indexed(traceGrid(map, 'map', (cell) => cell !== 0, 100)));
const obstacleEdges = cached((obstacles: readonly Area[]) => indexed(obstacles.flatMap(edgesOf)));

/** All that never gives way: blocked cells, obstacles, the bounds, other robots and whatever was dropped. */
export class Solids {
  /** Grows whenever a solid comes or goes. */
  version = 0;
  private readonly fixed: BoxIndex<Edge>[];
  private readonly robots: Area[];
  private readonly bounds?: Area;
  private dropped = indexed([]);

  constructor(private readonly layout: Layout) {
    const { map, bounds, obstacles, otherRobots } = layout;
    this.robots = otherRobots.map(({ id, pose, footprint }) => ({ id, polygon: placed(footprint, pose) }));
    this.bounds = bounds && { id: 'bounds', polygon: rectangle(...bounds[0], ...bounds[1]) };
    const fence = this.bounds ? edgesOf(this.bounds).map(turnedInsideOut) : [];
    this.fixed = [obstacleEdges(obstacles), indexed([...fence, ...this.robots.flatMap(edgesOf)])];
    if (map) this.fixed.push(mapEdges(map));
  }

  setDropped(areas: readonly Area[]): void {
    this.dropped = indexed(areas.flatMap(edgesOf));
    this.version++;
  }

  within(box: Box): Edge[] {
    let edges = this.dropped.within(box);
    for (const index of this.fixed) {
      const more = index.within(box);
      if (more.length > 0) edges = edges.length > 0 ? edges.concat(more) : more;
    }
    return edges;
  }

  /** The solid that a point lies in. A robot that starts deep inside one meets none of its edges. */
  around(point: Point): string | undefined {
    const { map, obstacles } = this.layout;
    if (this.bounds && !contains(this.bounds.polygon, point)) return this.bounds.id;
    if (map && cellAt(map, point) !== 0) return 'map';
    const covers = ({ polygon }: Area): boolean => contains(polygon, point);
    return (obstacles.find(covers) ?? this.robots.find(covers))?.id;
  }
}
