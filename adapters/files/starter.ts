import { dirname, isAbsolute, parse, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { policySchema } from '../../safety/schema/policy.ts';
import { InputError } from '../input-error.ts';
import { packagedFile } from '../package.ts';
import { type NewFile, writeNewFiles } from './new-files.ts';
import { findPlacement, type Placement } from './placement.ts';
import { loadRosMap } from './ros-map.ts';
import { type LoadedSite, loadSite } from './site.ts';
import { yamlSource } from './yaml-source.ts';

export interface StarterOptions {
  /** A ROS map_server YAML file. */
  map?: string;
  /** Replace a file that exists. */
  force?: boolean;
}

const RACKS = `# A rack is open toward its own +y. Its locations are RACK-SLOT-LEVEL: try "move C-104 to A-03-2".
racks:`;
const RACK = '{ id: A, pose: [11.5, 0.3, 0], size: [4.8, 0.6], slots: 8, levels: [0.1, 0.6, 1.1] }';

const PLAIN_FLOOR = `# Two opposite corners. All outside is blocked.
bounds: [[0, 0], [16, 10]]
# map: map.yaml                  # a ROS map_server file, instead of the bounds or as well

obstacles:
  - { id: bench, polygon: [[9, 7], [14, 7], [14, 8], [9, 8]] }

${RACKS}
  - ${RACK}

# Kinds: keepout, limit, restricted, approval, people.
zones:
  - { id: walkway, kind: limit, maxSpeed: 0.4, polygon: [[6, 0], [7.5, 0], [7.5, 10], [6, 10]] }
  - { id: charger, kind: keepout, polygon: [[0, 8], [2.5, 8], [2.5, 10], [0, 10]] }`;

/** The sizes of the robot, the carton and the bay, as they are written into the file. */
interface Scale {
  /** The free radius in which the robot can turn. */
  passage: number;
  robot: string;
  carton: string;
  mass: number;
  bay: string;
}

const FULL_SIZE: Scale = {
  passage: 0.75,
  robot: 'footprint: [[0.35, 0.3], [-0.35, 0.3], [-0.35, -0.3], [0.35, -0.3]]',
  carton: '[0.4, 0.3]',
  mass: 5,
  bay: '[1, 1]',
};

/** For maps made by a robot of a TurtleBot's size. */
const SMALL: Scale = {
  passage: 0.375,
  robot: `# The map has no room for the default robot of 0.7 × 0.6 m, so this is a small one.
    footprint: [[0.14, 0.12], [-0.14, 0.12], [-0.14, -0.12], [0.14, -0.12]]
    arm: { reach: 0.4, deck: 0.24, width: 0.04 }`,
  carton: '[0.16, 0.12]',
  mass: 2,
  bay: '[0.4, 0.4]',
};

type Layout = Placement & { scale: Scale };

const PLAIN_LAYOUT: Layout = { robot: [3.5, 5, 0], carton: [11.5, 6.75, 0], bay: [2, 2, 0], scale: FULL_SIZE };

/** Writes a small site on which "move C-104 to bay 4" works, and reads it back. */
export function writeStarterSite(path: string, { map, force = false }: StarterOptions = {}): LoadedSite {
  const layout = map === undefined ? PLAIN_LAYOUT : layoutOn(map);
  const floor = map === undefined ? PLAIN_FLOOR : mappedFloor(pathTo(map, dirname(path)));
  const yaml = starterText(parse(path).name.slice(0, 100), floor, layout);
  writeNewFiles([siteFile(path, yaml)], { force, inputs: { map } });
  return loadSite(path);
}

/** With the line that names its schema, and as JSON if its name asks for that. */
export function siteFile(path: string, yaml: string): NewFile {
  const $schema = schemaReference(dirname(path));
  const content = /\.json$/i.test(path)
    ? `${JSON.stringify({ $schema, ...(yamlSource(yaml, path).data as object) }, withoutNull, 2)}\n`
    : `# yaml-language-server: $schema=${$schema}\n${yaml}`;
  return { path, content };
}

/** A list whose entries are all commented out. */
const withoutNull = (_key: string, value: unknown): unknown => value ?? [];

function layoutOn(map: string): Layout {
  const { grid } = loadRosMap(map);
  for (const scale of [FULL_SIZE, SMALL]) {
    const placement = findPlacement(grid, scale.passage);
    if (placement) return { ...placement, scale };
  }
  const needed = 'even a small robot needs a way 0.8 m wide and 3 m long';
  throw new InputError(`${map}: has no free area to work in: ${needed}. Check its resolution and negate.`);
}

export function pathTo(file: string, folder: string): string {
  return relative(folder, file).replaceAll(sep, '/');
}

/** Relative where the package is installed within the project, so that the line works in every clone of it. */
function schemaReference(folder: string): string {
  const schema = packagedFile('schemas', 'site.schema.json');
  const isWithin = (parent: string, child: string): boolean =>
    !relative(parent, child).startsWith('..') && !isAbsolute(relative(parent, child));
  const nearby = pathTo(schema, folder);
  const inProject = isWithin(folder, schema) || (isWithin('.', schema) && isWithin('.', folder));
  if (!inProject || /\s/.test(nearby)) return pathToFileURL(schema).href;
  return nearby.startsWith('.') ? nearby : `./${nearby}`;
}

function mappedFloor(map: string): string {
  return `# Occupied and unknown cells are blocked, and so is all outside the map.
map: ${JSON.stringify(map)}
# keepoutMask: keepout.yaml
# speedMask: { file: speed.yaml, base: 100, multiplier: -1, unit: percent }

# What the map does not show.
obstacles:
  # - { id: bench, polygon: [[9, 7], [14, 7], [14, 8], [9, 8]] }

${RACKS}
  # - ${RACK}

# Kinds: keepout, limit, restricted, approval, people.
zones:
  # - { id: walkway, kind: limit, maxSpeed: 0.4, polygon: [[6, 0], [7.5, 0], [7.5, 10], [6, 10]] }`;
}

function starterText(name: string, floor: string, { robot, carton, bay, scale }: Layout): string {
  const { clearance, maxSpeed, maxForce } = policySchema.parse({});
  return `# A pickbridge site. Units are metres, radians, seconds, kilograms and newtons. A pose is [x, y, yaw].
version: 1
name: ${JSON.stringify(name)}

${floor}

# Where cartons are to end up.
bays:
  - { id: bay-4, pose: [${bay.join(', ')}], size: ${scale.bay} }

robots:
  - id: picker-1
    pose: [${robot.join(', ')}]
    # Around the point that the robot turns about, with x forward.
    ${scale.robot}

# What the inventory claims.
cartons:
  - id: C-104
    sku: "000104"
    pose: [${carton.join(', ')}]
    size: ${scale.carton}
    color: red
    mass: ${scale.mass}
    # twin: { bolted: true }     # how it really is; only the simulation sees this
  # - { id: C-105, location: A-01-1, mass: 4 }
# inventory: stock.csv           # more cartons, in columns carton, sku, location and mass; or .xlsx

# These are the defaults. The path of a policy file may stand here instead.
policy:
  clearance: ${clearance}
  maxSpeed: ${maxSpeed}
  maxForce: { probe: ${maxForce.probe}, grip: ${maxForce.grip}, lift: ${maxForce.lift} }
`;
}
