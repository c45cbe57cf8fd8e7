import { existsSync } from 'node:fs';
import type { Grid } from '../../../safety/schema/site.ts';
import { type Filter, isSameTopic, type Nav2Params, type SpeedScale, speedScaleOf } from '../../files/nav2-params.ts';
import { loadRosMap } from '../../files/ros-map.ts';
import { InputError } from '../../input-error.ts';
import { printable } from '../../text.ts';
import type { Interview } from './interview.ts';
import type { Survey } from './survey.ts';

/** A grid with the file that holds it, or the topic that it came from. */
export type Layer = { grid: Grid; file: string; topic?: undefined } | { grid: Grid; topic: string; file?: undefined };

export interface Floor {
  map?: Layer;
  keepout?: Layer;
  speed?: Layer;
  scale?: SpeedScale;
  warnings: string[];
}

/** What the robot publishes comes before what a file names, since a launch file often replaces that. */
export async function findFloor(interview: Interview, survey?: Survey, nav2?: Nav2Params): Promise<Floor> {
  const grids = [...(survey?.grids ?? [])].flatMap(([topic, [sample]]) =>
    sample ? [{ topic, grid: sample.grid }] : [],
  );
  const published = publishedFilters(survey);
  const filters = [
    ...published,
    ...(nav2?.filters ?? []).filter((own) => !published.some(({ infoTopic }) => isSameTopic(infoTopic, own.infoTopic))),
  ];
  const read = (answer: string, use: 'map' | 'mask'): Layer =>
    grids.find(({ topic }) => topic === answer) ?? { file: answer, grid: loadRosMap(answer, use).grid };
  const onDisk = (file: string | undefined, use: 'map' | 'mask'): Layer | undefined =>
    file !== undefined && existsSync(file) ? read(file, use) : undefined;
  const isMaskOf = ({ maskTopic }: Filter, topic: string): boolean =>
    maskTopic !== undefined && isSameTopic(topic, maskTopic);

  const maps = grids.filter(({ topic }) => !/mask/.test(topic) && !filters.some((filter) => isMaskOf(filter, topic)));
  const several = `The robot has several maps. Give one of ${maps.map(({ topic }) => printable(topic)).join(', ')}, or`;
  const found = maps.length === 0 && !interview.isGiven('map') ? onDisk(nav2?.map, 'map') : undefined;
  const map = await interview.settle(
    {
      flag: 'map',
      text: `${maps.length > 1 ? several : 'No map was found. Give'} the map_server YAML file that the robot localizes in.`,
      parse: (answer) => read(answer, 'map'),
    },
    maps.length === 1 ? maps[0] : found,
  );

  const mask = async (kind: Filter['kind']): Promise<Layer | undefined> => {
    const flag = `${kind}-mask`;
    const [filter, ...more] = filters.filter((each) => each.kind === kind);
    // A mask whose filter is not running still says where the robot is not wanted.
    const stray = grids.find(({ topic }) => topic.includes(kind) && !filters.some((each) => isMaskOf(each, topic)));
    if (filter === undefined && stray === undefined && !interview.isGiven(flag)) return undefined;
    let why = `Nav2 has a ${kind} filter, whose mask was not found${filter?.file ? ` at ${filter.file}` : ''}. Give its YAML file`;
    if (more.length > 0)
      why = `Nav2 has several ${kind} filters, and a site has one mask. Give a YAML file with them all`;
    if (filter === undefined)
      why = `No filter uses ${stray?.topic}. Give that topic or a YAML file as the ${kind} mask`;
    const own = more.length > 0 || interview.isGiven(flag) ? undefined : filter;
    const layer = await interview.settle<Layer | 'none'>(
      {
        flag,
        text: printable(`${why}, or "none".`),
        parse: (answer) => (answer === 'none' ? answer : read(answer, 'mask')),
      },
      own && (grids.find(({ topic }) => isMaskOf(own, topic)) ?? onDisk(own.file, 'mask')),
    );
    return layer === 'none' ? undefined : layer;
  };
  const [keepout, speed] = [await mask('keepout'), await mask('speed')];
  const [filter, second] = filters.filter(({ kind }) => kind === 'speed');
  const text = 'How is the speed mask read? Give BASE,MULTIPLIER,UNIT, such as 100,-1,percent.';
  const scale =
    speed &&
    (await interview.settle({ flag: 'speed-scale', text, parse: parseScale }, second ? undefined : filter?.scale));
  return { ...asLocalized(map, survey), keepout, speed, scale };
}

function publishedFilters(survey?: Survey): Filter[] {
  return [...(survey?.filters ?? [])].flatMap(([infoTopic, samples]): Filter[] => {
    const info = samples.at(-1);
    if (info === undefined) return [];
    const scale = speedScaleOf(info.type, info.base, info.multiplier);
    const kind = scale ? 'speed' : 'keepout';
    return scale || info.type === 0 ? [{ kind, infoTopic, maskTopic: info.filter_mask_topic, scale }] : [];
  });
}

/** AMCL ignores the yaw of a map's origin, so its poses are right only on the map without it. */
function asLocalized(map: Layer | undefined, survey?: Survey): Pick<Floor, 'map' | 'warnings'> {
  const [x = 0, y = 0, yaw = 0] = map?.grid.origin ?? [];
  const hasAmcl = [...(survey?.topics.keys() ?? [])].some((topic) => topic.endsWith('/amcl_pose'));
  if (map?.topic === undefined || Math.abs(yaw) < 1e-6 || !hasAmcl) return { map, warnings: [] };
  return {
    map: { ...map, grid: { ...map.grid, origin: [x, y, 0] } },
    warnings: [`${map.topic}: the yaw of its origin, ${yaw.toFixed(3)}, is left out, as AMCL leaves it out`],
  };
}

function parseScale(answer: string): SpeedScale {
  const [base, multiplier, unit, ...rest] = answer.split(',').map((part) => part.trim());
  const isNumber = (text?: string): boolean => Boolean(text) && Number.isFinite(Number(text));
  if (isNumber(base) && isNumber(multiplier) && (unit === 'percent' || unit === 'm/s') && rest.length === 0) {
    return { base: Number(base), multiplier: Number(multiplier), unit };
  }
  throw new InputError('give two numbers and "percent" or "m/s", such as 100,-1,percent.');
}
