import { boxOf, edgesOf, encloses, fromFrame } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { type Grid, type RobotSpec, type Site, UNKNOWN_CELL } from '../../../safety/schema/site.ts';
import { fixturesOf } from '../../../safety/space/racks.ts';
import { remembered } from '../../../safety/space/remembered.ts';
import { fromPose } from '../sense/transform.ts';
import { TYPES, toStamp } from '../wire/dialect.ts';
import type { Graph } from './graph.ts';

const RESOLUTION = 0.025;
/** A larger site gets a coarser map. */
const MAX_CELLS = 4_000_000;
/** The wall round the bounds, in cells. */
const WALL = 2;

/** What a robot's other nodes tell of it: the map, the costmap's footprint, and the limits of the base's controller. */
export function describeRobot(graph: Graph, site: Site, robot: RobotSpec): void {
  const { version, services } = graph;
  const header = (frame: string): object => ({ stamp: toStamp(0, version), frame_id: frame });
  const latch = (node: string, topic: string, type: string, build: () => object): void =>
    graph.advertise(node, topic, type, true)(build);
  latch('/map_server', '/map', TYPES.grid, () => {
    const { origin, cells, ...info } = gridOf(site);
    return { header: header('map'), info: { ...info, origin: fromPose(origin) }, data: cells };
  });
  latch('/local_costmap', '/local_costmap/published_footprint', TYPES.polygon, () => ({
    header: header('base_link'),
    polygon: { points: robot.footprint.map(([x, y]) => ({ x, y, z: 0 })) },
  }));

  const axis = (name: string, speed: number, acceleration: number, braking: number): [string, unknown][] =>
    Object.entries({
      has_velocity_limits: true,
      max_velocity: speed,
      has_acceleration_limits: true,
      max_acceleration: acceleration,
      min_acceleration: -braking,
    }).map(([key, value]) => [
      version === 1 ? `/base_controller/${name.replace('.', '/')}/${key}` : `/base_controller:${name}.${key}`,
      value,
    ]);
  const limits = new Map([
    ...axis('linear.x', robot.maxSpeed, robot.acceleration, robot.braking),
    ...axis('angular.z', robot.maxTurnRate, robot.turnBraking, robot.turnBraking),
  ]);
  const others = services.get('/rosapi/get_param');
  services.set('/rosapi/get_param', (request) => {
    const limit = limits.get(String(request.name));
    return limit === undefined ? (others?.(request) ?? {}) : { value: JSON.stringify(limit) };
  });
}

/** The site's map, with its obstacles, racks and bounds drawn in. */
function mapOf(site: Site): Grid {
  const { map, bounds } = site;
  const grid = map ? { ...map, cells: map.cells.slice() } : emptyGrid(bounds as [Point, Point]);
  const solids = fixturesOf(site).map(({ polygon }) => ({ box: boxOf(polygon), edges: edgesOf(polygon) }));
  const outer = bounds && boxOf(bounds);
  const isIn = (box: ReturnType<typeof boxOf>, [x, y]: Point): boolean =>
    x >= box.minX && x <= box.maxX && y >= box.minY && y <= box.maxY;
  grid.cells.forEach((cell, index) => {
    if (cell === UNKNOWN_CELL) return;
    const [column, row] = [index % grid.width, Math.floor(index / grid.width)];
    const centre = fromFrame(grid.origin, [(column + 0.5) * grid.resolution, (row + 0.5) * grid.resolution]);
    const isSolid = solids.some(({ box, edges }) => isIn(box, centre) && encloses(edges, centre));
    if (isSolid || (outer && !isIn(outer, centre))) grid.cells[index] = 100;
  });
  return grid;
}

function emptyGrid([[left, bottom], [right, top]]: [Point, Point]): Grid {
  const resolution = RESOLUTION * Math.ceil(Math.sqrt(((right - left) * (top - bottom)) / MAX_CELLS) / RESOLUTION);
  const cellsIn = (span: number): number => Math.ceil(span / resolution) + 2 * WALL;
  const [width, height] = [cellsIn(right - left), cellsIn(top - bottom)];
  const origin: Grid['origin'] = [left - WALL * resolution, bottom - WALL * resolution, 0];
  return { width, height, resolution, origin, cells: new Int8Array(width * height) };
}

const gridOf = remembered(mapOf);
