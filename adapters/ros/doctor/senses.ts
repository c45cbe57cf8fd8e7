import { length } from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { type Remedy, remedyFor } from '../../../safety/localization/survey.ts';
import {
  censusOf,
  isFullCircle,
  isUsableScan,
  runsOf,
  scanPoints,
  WIDEST_HARMLESS_GAP,
} from '../../../safety/monitor/scan.ts';
import { faultOf, soundReading } from '../../../safety/monitor/sensors.ts';
import type { Readings, ScanReading } from '../../../safety/schema/readings.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { Fit } from '../../../safety/schema/state.ts';
import { quoted } from '../../files/source.ts';
import { selfSectors } from '../sense/self-view.ts';
import type { Scanned } from '../sense/sensors.ts';
import { type Check, type Enforcement, fault, ok, warning } from './report.ts';

const degrees = (angle: number): string => `${Math.round((180 * angle) / Math.PI)}°`;
const MAX_SECTORS_LISTED = 3;

function blindSectors(scan: ScanReading): string[] {
  const { ranges, angleMin, angleStep, origin } = scan;
  const bearing = (beam: number): number => origin[2] + angleMin + beam * angleStep;
  return runsOf(ranges.length, isFullCircle(scan), (beam) => !((ranges[beam] as number) > 0))
    .filter((run) => run.length * angleStep > WIDEST_HARMLESS_GAP)
    .sort((a, b) => b.length - a.length)
    .map((run) => `${degrees(run.length * angleStep)} from ${degrees(bearing(run[0] as number))}`);
}

/** The readings have been vetted against the site, if there is one. */
export function scanChecks(readings: Readings): Check[] {
  const { scan } = readings;
  if (!scan) return [];
  const hasReturn = Array.from(scan.ranges).some((range) => range > 0 && range <= scan.rangeMax);
  if (!hasReturn)
    return [
      fault(
        'scan.blank',
        'the scan has no return at all',
        'Mend the scanner or its driver, or examine the robot within range of a wall',
      ),
    ];
  if (!soundReading(readings, 'scan')) {
    const message = 'the scan is not usable: a beam is too short to measure, or nearly all are blind';
    return [
      fault(
        'scan.unusable',
        message,
        "Clean the scanner. If it sees the robot's own body, give doctor the site, or set scan.self in the profile",
      ),
    ];
  }
  const frozen = faultOf(readings, 'scan');
  if (frozen) return [fault('scan.frozen', `the scan is ${frozen}`, "Restart the scanner's driver")];
  const sectors = blindSectors(scan);
  if (sectors.length === 0) return [ok('scan', 'no sector of the scan is blind')];
  const message = `the scan is blind over ${sectors.slice(0, MAX_SECTORS_LISTED).join(', ')}. The robot enters only floor that it has lately seen`;
  return [warning('scan.blind', message, 'If no filter or part of the robot explains it, clean the scanner')];
}

/** `scans` are as they came, and `readings` as the profile has masked them. */
export function selfChecks(scans: readonly Scanned[], { scan }: Readings, { footprint }: RobotSpec): Check[] {
  const [last] = scans.slice(-1);
  if (!last || !scan) return [];
  const body = new Shape([footprint]);
  const isSeen = censusOf(scan).tooNear > 0 || scanPoints(scan, body.radius).some((point) => body.covers(point));
  const messages = scans.map(({ message }) => message);
  const sectors = isSeen ? selfSectors(messages, last.scanner, footprint) : [];
  if (sectors.length === 0) return [];
  const listed = sectors.map(({ from, to, within }) => `{ from: ${from}, to: ${to}, within: ${within} }`);
  const remedy = `If that is the robot itself, set scan.self in the profile to [${listed.join(', ')}]`;
  const message = "the scanner sees something within the robot's footprint, which can bar motion toward it";
  return [(isUsableScan(scan) ? warning : fault)('scan.self', message, remedy)];
}

/** A name that the site lacks is most likely a tracking id or a class. */
export function cartonChecks({ camera }: Readings, { cartons }: Site): Check[] {
  const known = new Set(cartons.map(({ id }) => id));
  const seen = camera?.cartons.map(({ id }) => id) ?? [];
  const unknown = seen.filter((id) => !known.has(id));
  if (unknown.length === 0) return [];
  const message = `the camera sees cartons that the site lacks: ${unknown.slice(0, 5).map(quoted).join(', ')}`;
  return [warning('cartons.unknown', message, 'Add them to the site, or map them by cartons.ids in the profile')];
}

function remedyWords(found: Remedy | undefined, { map }: Site): string {
  if (!found) return 'No pose within 20 m fits either. Check that the site has the map that the robot localizes in';
  const [x, y, turn] = found.offset;
  if (found.isMapYaw && map) {
    const yaw = (map.origin[2] - turn).toFixed(3);
    return `It fits with a map yaw of ${yaw} in place of ${map.origin[2]}. Most localizers ignore the yaw of a map's origin, so set it to what the robot uses`;
  }
  if (length(x, y) < 0.3 && Math.abs(turn) > 0.1)
    return `It fits if turned by ${degrees(turn)} (${turn.toFixed(2)} rad). Correct the scanner's TF or its angles, or the robot's heading`;
  return `It fits with an offset of [${[x, y, turn].map((value) => value.toFixed(2)).join(', ')}]. Localize the robot anew, or correct the map's origin`;
}

/** `fit` is what the bridge's own test has made of the readings. */
export function localizationChecks(site: Site, robot: RobotSpec, readings: Readings, fit: Fit): Check[] {
  const [base, scan] = [soundReading(readings, 'base'), soundReading(readings, 'scan')];
  if (!base || !scan) return [];
  // A pose that is very far off may meet nothing that contradicts it, so the wide search has a say too.
  const found = fit.status !== 'fits' || fit.pinned < 2 ? remedyFor(site, robot, scan, base.pose) : undefined;
  if (fit.status !== 'fits' || found) {
    return [
      fault('localization', fit.reason ?? 'the scan does not fit the map at this pose', remedyWords(found, site)),
    ];
  }
  if (fit.pinned === 2)
    return [
      ok('localization', `the scan fits the map, ${length(fit.offset[0], fit.offset[1]).toFixed(2)} m from the pose`),
    ];
  const message =
    fit.pinned === 1
      ? 'the scan holds the pose in one direction only'
      : 'the scan shows nothing that is mapped, so the pose is not checked';
  return [
    warning('localization.unchecked', message, 'Give the site a map or its walls, or examine the robot near a corner'),
  ];
}

export function gripChecks({ arm }: Readings): Check[] {
  if (!arm || arm.gripForce !== undefined) return [];
  const message = "the gripper's joint state has no effort, so the grip force is not measured";
  return [warning('grip.unmeasured', message, "Have the gripper's driver publish its effort")];
}

/** A limit that is ignored, or sent and never measured, is kept by nobody, as far as anyone can tell. */
export function withGripAsFound(limits: Enforcement[], checks: Check[]): Enforcement[] {
  const notes: Partial<Record<string, string>> = {
    'gripper.effort': "the gripper's controller ignores it",
    'grip.unmeasured': "it is sent as the gripper's max_effort, and is not measured",
  };
  const [note] = checks.flatMap(({ code }) => notes[code] ?? []);
  return limits.map((row) => (row.limit === 'grip force' && note ? { ...row, by: 'nobody', note } : row));
}
