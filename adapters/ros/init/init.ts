import { dirname, join, parse } from 'node:path';
import { length, poseFromFrame, poseIntoFrame } from '../../../safety/geometry/plane.ts';
import { idSchema, type Point, type Pose } from '../../../safety/schema/basics.ts';
import type { Grid } from '../../../safety/schema/site.ts';
import { parseData } from '../../files/document.ts';
import { mapFiles } from '../../files/map-files.ts';
import { readNav2Params } from '../../files/nav2-params.ts';
import { type NewFile, refuseToOverwrite, writeNewFiles } from '../../files/new-files.ts';
import { findPlacement } from '../../files/placement.ts';
import { loadSite } from '../../files/site.ts';
import { pathTo, siteFile } from '../../files/starter.ts';
import { InputError } from '../../input-error.ts';
import { count } from '../../text.ts';
import type { RobotAddress } from '../address.ts';
import { profileSchema } from '../profile.ts';
import { selfSectors } from '../sense/self-view.ts';
import { toPose } from '../sense/transform.ts';
import { findBody } from './body.ts';
import { type Equipment, findEquipment } from './equipment.ts';
import { findFloor, type Layer } from './floor.ts';
import type { Interview } from './interview.ts';
import { surveyRobot } from './survey.ts';
import { profileText, siteText } from './texts.ts';
import { findWiring, type ProfileDraft, type Wiring } from './wiring.ts';

/** Round the robot where the twin starts it, in metres. */
const ROOM = 0.3;

export interface InitOptions {
  /** The site file to write. */
  site: string;
  /** The profile to write, if there is a robot to ask. Default: robot.yaml beside the site. */
  profile?: string;
  address?: RobotAddress;
  nav2Params?: string;
  robot?: string;
  force?: boolean;
  interview: Interview;
}

export interface Initialized {
  path: string;
  profile?: string;
  files: string[];
  warnings: string[];
}

/** Writes a site, and for a robot that is running also its profile. It writes nothing until every question is settled. */
export async function initFromRobot(options: InitOptions): Promise<Initialized> {
  const { site: path, address, interview, force } = options;
  const { dir: folder, name } = parse(path);
  const profilePath = address && (options.profile ?? join(folder, 'robot.yaml'));
  const id = parseData(options.robot ?? 'picker-1', idSchema, '--robot');
  const inputs: Record<string, string | undefined> = { 'Nav2 file': options.nav2Params };
  refuseToOverwrite(profilePath ? [path, profilePath] : [path], { force, inputs });

  const nav2 = options.nav2Params === undefined ? undefined : readNav2Params(options.nav2Params);
  const survey = address && (await surveyRobot(address));
  const live = survey && { survey, wiring: await findWiring(survey, interview, nav2) };
  const equipment = live && (await findEquipment(live.survey, live.wiring, interview));
  const floor = await findFloor(interview, survey, nav2);
  const { map, ...body } = interview.finish({ map: floor.map, ...(await findBody(interview, nav2, live)) });

  const files: NewFile[] = [];
  const stored = (layer: Layer, what: string): string => {
    inputs[what] = layer.file;
    if (layer.file !== undefined) return pathTo(layer.file, dirname(path));
    const [yaml, image] = mapFiles(layer.grid, join(folder, `${name}.${what.split(' ')[0]}`));
    files.push(yaml, image);
    return pathTo(yaml.path, dirname(path));
  };
  const pose = live ? toPose(live.wiring.baseInMap) : startOn(map, floor.keepout?.grid, body.footprint);
  const text = siteText({
    name: name.slice(0, 100),
    map: stored(map, 'map'),
    keepoutMask: floor.keepout && stored(floor.keepout, 'keepout mask'),
    speedMask: floor.speed && floor.scale && { file: stored(floor.speed, 'speed mask'), ...floor.scale },
    robot: { id, pose, ...body, arm: equipment?.arm },
    cartons: equipment?.cartons ?? [],
  });
  files.unshift(siteFile(path, text));
  const warnings = [...floor.warnings];
  if (live && equipment && profilePath) {
    const profile = profileOf(live.survey.url, live.wiring, equipment, body.footprint);
    parseData(profile, profileSchema, "the robot's names");
    files.splice(1, 0, { path: profilePath, content: profileText(profile) });
    warnings.push(...warningsOf(profile));
  }
  writeNewFiles(files, { force, inputs });
  warnings.push(...loadSite(path).warnings);
  return { path, profile: profilePath, files: files.map((file) => file.path), warnings };
}

function profileOf(url: string, wiring: Wiring, equipment: Equipment, footprint: Point[]): ProfileDraft {
  const self = selfSectors(wiring.scans, wiring.scanner, footprint);
  return {
    version: 1,
    // A robot's log is found by this name, so two robots must not get the same one.
    name: url.replace(/^wss?:\/\//, '').slice(0, 200),
    ...wiring.profile,
    scan: { ...wiring.profile.scan, ...(self.length > 0 && { self }) },
    ...equipment.profile,
  };
}

function warningsOf({ guard, arm, scan }: ProfileDraft): string[] {
  const sectors = scan?.self?.length ?? 0;
  const warnings: [boolean, string][] = [
    [!guard, "the guard does not run, so only the base's own timeout would stop the robot if the link died"],
    [sectors > 0, `the scanner sees the robot itself in ${count(sectors, 'sector')}, which scan.self makes blind`],
    [arm !== undefined, "no topic tells the arm's offsets, deck height or finger width. Check them before a pick"],
  ];
  return warnings.filter(([applies]) => applies).map(([, warning]) => warning);
}

/** Only the twin starts from the site's pose. */
function startOn({ grid, file }: Layer, keepout: Grid | undefined, footprint: Point[]): Pose {
  const isKeptOut = (index: number): boolean => {
    if (keepout === undefined) return false;
    const centre: Pose = [
      ((index % grid.width) + 0.5) * grid.resolution,
      (Math.floor(index / grid.width) + 0.5) * grid.resolution,
      0,
    ];
    const [x, y] = poseIntoFrame(keepout.origin, poseFromFrame(grid.origin, centre));
    const [column, row] = [Math.floor(x / keepout.resolution), Math.floor(y / keepout.resolution)];
    return column >= 0 && column < keepout.width && (keepout.cells[row * keepout.width + column] ?? 0) > 0;
  };
  const cells = grid.cells.map((cell, index) => (cell === 0 && isKeptOut(index) ? 100 : cell));
  const radius = Math.max(...footprint.map(([x, y]) => length(x, y)));
  const placement = findPlacement({ ...grid, cells }, radius + ROOM);
  if (placement) return placement.robot;
  throw new InputError(
    `${file}: has no free area for a robot of this size to work in. Check its resolution and negate.`,
  );
}
