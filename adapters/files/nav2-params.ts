import { dirname } from 'node:path';
import { z } from 'zod';
import { type Point, positive } from '../../safety/schema/basics.ts';
import type { SpeedMask } from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { pathFrom } from './bytes.ts';
import { cornersIn, footprintSchema, POLYGON, roundFootprint } from './footprint.ts';
import { type NodeParams, RosParams } from './ros-params.ts';
import { quoted } from './source.ts';

export type SpeedScale = Omit<SpeedMask, 'grid'>;

/** A costmap filter, as far as it is known. */
export interface Filter {
  kind: 'keepout' | 'speed';
  /** This and `maskTopic` may lack the robot's namespace. */
  infoTopic: string;
  maskTopic?: string;
  file?: string;
  scale?: SpeedScale;
}

export interface Nav2Params {
  path: string;
  /** One for each costmap that has one. */
  footprints: Point[][];
  limits: { maxSpeed?: number; maxTurnRate?: number; acceleration?: number };
  filters: Filter[];
  map?: string;
  baseFrame?: string;
  scanTopic?: string;
  odometryTopic?: string;
}

/** What DWB and TEB, MPPI, Regulated Pure Pursuit and the graceful controller call each limit, the best name first. */
const CONTROLLER_LIMITS = {
  maxSpeed: ['max_vel_x', 'vx_max', 'max_linear_vel', 'desired_linear_vel', 'v_linear_max'],
  maxTurnRate: ['max_vel_theta', 'wz_max', 'max_angular_vel', 'v_angular_max', 'rotate_to_heading_angular_vel'],
  acceleration: ['acc_lim_x', 'ax_max'],
};
const FILTER_KINDS = { KeepoutFilter: 'keepout', SpeedFilter: 'speed' } as const;

const text = (node: NodeParams, name: string): string | undefined =>
  node.get(name, z.string(), 'text')?.trim() || undefined;
const names = (node: NodeParams, name: string): string[] | undefined =>
  node.get(name, z.array(z.string()), 'a list of names');
const number = (node: NodeParams, name: string): number | undefined => node.get(name, z.number(), 'a number');

/** By the `type` of a CostmapFilterInfo. */
export function speedScaleOf(type: number, base: number, multiplier: number): SpeedScale | undefined {
  return type === 1 || type === 2 ? { base, multiplier, unit: type === 1 ? 'percent' : 'm/s' } : undefined;
}

/** A name in the file is relative to a namespace that only the launch file knows. */
export function isSameTopic(full: string, written: string): boolean {
  const rooted = (name: string): string => `/${name.replace(/^(<robot_namespace>)?\/?/, '')}`;
  return rooted(full).endsWith(rooted(written));
}

/** Gives only what the file says. Nav2's own defaults, such as a radius of 0.1 m, describe no robot. */
export function readNav2Params(path: string): Nav2Params {
  const file = new RosParams(path);
  if (!['local_costmap', 'global_costmap', 'controller_server'].some((name) => file.names().includes(name))) {
    throw new InputError(`${path}: is not Nav2's file: it has no local_costmap, global_costmap or controller_server.`);
  }
  const costmaps = [file.node('local_costmap'), file.node('global_costmap')];
  const filters = costmaps.flatMap((costmap) => filtersOf(costmap, file));
  return {
    path,
    footprints: costmaps.map(footprintOf).filter((footprint) => footprint !== undefined),
    limits: limitsOf(file),
    filters: [...new Map(filters.map((filter) => [`${filter.kind} ${filter.infoTopic}`, filter])).values()],
    map: servedFile(file.node('map_server'), file),
    baseFrame: costmaps.map((costmap) => text(costmap, 'robot_base_frame')?.replace(/^\//, '')).find(Boolean),
    scanTopic: text(file.node('amcl'), 'scan_topic'),
    odometryTopic: text(file.node('controller_server'), 'odom_topic') ?? text(file.node('bt_navigator'), 'odom_topic'),
  };
}

function footprintOf(costmap: NodeParams): Point[] | undefined {
  const unset = z.union([z.string().regex(/^\s*(\[\s*\]\s*)?$/), z.tuple([])]).transform(() => undefined);
  const corners = z.preprocess((value) => (typeof value === 'string' ? cornersIn(value) : value), footprintSchema);
  const round = positive.transform(roundFootprint).pipe(footprintSchema);
  return (
    costmap.get('footprint', z.union([unset, corners]), POLYGON) ??
    costmap.get('robot_radius', round, 'a radius in metres, above 0 and below 5')
  );
}

/** The fastest of the controllers, held to what the velocity smoother lets through. */
function limitsOf(file: RosParams): Nav2Params['limits'] {
  const [server, smoother] = [file.node('controller_server'), file.node('velocity_smoother')];
  const axes = z.array(z.number().min(0)).refine(({ length }) => length === 3 || length === 6);
  const smoothed = (name: string): number[] => smoother.get(name, axes, 'three numbers, for x, y and yaw') ?? [];
  const lowest = (keys: string[], cap?: number): number | undefined => {
    const values = (names(server, 'controller_plugins') ?? ['FollowPath']).flatMap((plugin) => {
      const spellings = keys.flatMap((key) => [`${plugin}.${key}`, `${plugin}.primary_controller.${key}`]);
      const name = spellings.find((each) => server.has(each));
      return (name && server.get(name, z.number().min(0), 'a number, not below 0')) || [];
    });
    const limits = [Math.max(0, ...values), cap ?? 0].filter((limit) => limit > 0);
    return limits.length > 0 ? Math.min(...limits) : undefined;
  };
  return {
    maxSpeed: lowest(CONTROLLER_LIMITS.maxSpeed, smoothed('max_velocity')[0]),
    maxTurnRate: lowest(CONTROLLER_LIMITS.maxTurnRate, smoothed('max_velocity').at(-1)),
    acceleration: lowest(CONTROLLER_LIMITS.acceleration, smoothed('max_accel')[0]),
  };
}

function filtersOf(costmap: NodeParams, file: RosParams): Filter[] {
  // Filters were listed among the plugins at first, and still work there.
  const filters = names(costmap, 'filters') ?? [];
  const listed = [...filters, ...(names(costmap, 'plugins') ?? [])];
  return listed.flatMap((name) => {
    const plugin = text(costmap, `${name}.plugin`);
    if (plugin === undefined && filters.includes(name)) {
      throw new InputError(costmap.describe('filters', `${quoted(name)} has no plugin, so its kind is not known.`));
    }
    const kind = Object.entries(FILTER_KINDS).find(([type]) => plugin?.endsWith(type))?.[1];
    // A launch file may fill this in, so all but a plain no counts as yes.
    const enabled = costmap.get(`${name}.enabled`, z.unknown(), 'true or false');
    if (kind === undefined || /^(false|no|off)$/i.test(String(enabled))) return [];
    const infoTopic = text(costmap, `${name}.filter_info_topic`) ?? 'costmap_filter_info';
    return [{ kind, infoTopic, ...servedMask(infoTopic, file) }];
  });
}

/** Follows a filter to its info server, and that to the map server of its mask. */
function servedMask(infoTopic: string, file: RosParams): Partial<Filter> {
  const nodes = file.names().map((name) => file.node(name));
  const serving = (topic: string, key: string, fallback: string, mark: string): NodeParams | undefined => {
    const isTopic = (name: string): boolean => isSameTopic(name, topic) || isSameTopic(topic, name);
    const [node, second] = nodes.filter((each) => each.has(mark) && isTopic(text(each, key) ?? fallback));
    return second ? undefined : node;
  };
  const info = serving(infoTopic, 'filter_info_topic', 'costmap_filter_info', 'type');
  if (info === undefined) return {};
  const maskTopic = text(info, 'mask_topic') ?? 'filter_mask';
  const server = serving(maskTopic, 'topic_name', 'map', 'yaml_filename');
  const scale = speedScaleOf(number(info, 'type') ?? 0, number(info, 'base') ?? 0, number(info, 'multiplier') ?? 1);
  return { maskTopic, scale, file: server && servedFile(server, file) };
}

function servedFile(server: NodeParams, { path }: RosParams): string | undefined {
  const written = text(server, 'yaml_filename');
  return written && pathFrom(dirname(path), written);
}
