import { isFresh } from '../rules/readiness.ts';
import type { Readings, Sensor } from '../schema/readings.ts';
import { hold, type Objection } from './moment.ts';
import { isUsableScan } from './scan.ts';

function allFinite(...values: number[]): boolean {
  return values.every(Number.isFinite);
}

const IS_SOUND: { [S in Sensor]: (reading: NonNullable<Readings[S]>) => boolean } = {
  base: ({ pose, speed, turnRate, odometry = pose }) => allFinite(...pose, speed, turnRate, ...odometry),
  arm: ({ extension, lift, opening }) => allFinite(extension, lift, opening),
  ownArm: ({ joints }) => allFinite(...Object.values(joints)),
  force: ({ push, lift }) => allFinite(push, lift),
  scan: isUsableScan,
  camera: ({ cartons, fingertip = 0 }) =>
    allFinite(fingertip) &&
    cartons.every(({ pose, size, elevation }) => allFinite(pose[0], pose[1], pose[2], size[0], size[1], elevation)),
  people: ({ positions }) => positions.every((position) => allFinite(...position)),
};

/** The sensor's latest reading, unless it is missing or holds values that mean nothing. */
export function soundReading<S extends Sensor>(readings: Readings, sensor: S): Readings[S] | undefined {
  const reading = readings[sensor];
  return reading && Number.isFinite(reading.at) && IS_SOUND[sensor](reading) ? reading : undefined;
}

/** What is wrong with a sensor that reports under fresh stamps, if that is known. */
export function faultOf(readings: Readings, sensor: Sensor): string | undefined {
  if (readings[sensor]?.isFrozen) return 'frozen: it only repeats itself';
  return sensor === 'scan' && readings.scan?.isBlank ? 'blank: it has no return, where there must be some' : undefined;
}

export function checkSensors(readings: Readings, sensors: readonly Sensor[], maxAge: number): Objection | undefined {
  for (const sensor of sensors) {
    const reading = soundReading(readings, sensor);
    if (reading && isFresh(readings.now - reading.at, maxAge)) continue;
    const lack = readings[sensor] ? 'not usable' : 'missing';
    return hold('reading', `the ${sensor} reading is ${faultOf(readings, sensor) ?? (reading ? 'stale' : lack)}`);
  }
  return undefined;
}
