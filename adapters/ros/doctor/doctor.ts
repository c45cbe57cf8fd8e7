import { policySchema } from '../../../safety/schema/policy.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import { type RobotSpec, robotSchema, type Site } from '../../../safety/schema/site.ts';
import { type RobotAddress, resolveAddress } from '../address.ts';
import { cannotConnect } from '../connect.ts';
import { Connection } from '../connection.ts';
import { NOT_A_ROSBRIDGE } from '../feed-faults.ts';
import type { Scanned } from '../sense/sensors.ts';
import { commandChecks, enforcement } from './commands.ts';
import { FirstMove } from './first-move.ts';
import { navigationChecks } from './navigation.ts';
import { clockChecks, frameChecks, latencyCheck, observe, skippedChecks, topicCheck } from './readings.ts';
import { type Check, type DoctorReport, fault, ok, warning } from './report.ts';
import { cartonChecks, gripChecks, localizationChecks, scanChecks, selfChecks, withGripAsFound } from './senses.ts';

const WATCH_SECONDS = 2;
const UNTRIED = warning(
  'move.unchecked',
  'without a site, neither the pose nor a first move was judged',
  'Give doctor the site with --site',
);

export interface DoctorOptions extends RobotAddress {
  /** Its limits are what ages and latency are held against. Without one, the defaults are. */
  site?: Site;
  robot?: RobotSpec;
}

/** Examines a robot by subscribing and asking rosapi. It advertises and publishes nothing. */
export async function examineRobot({ site, robot, ...address }: DoctorOptions): Promise<DoctorReport> {
  const target = resolveAddress(address);
  const { url, profile, clock } = target;
  const dropped = { malformed: 0, oversized: 0, invalid: 0 };
  let cut: string | undefined;
  const onClosed = (reason: string): void => {
    cut ??= reason;
  };
  const spec = robot ?? site?.robots[0];
  const move = site && spec && new FirstMove(site, spec, profile);
  const cartonIds = site?.cartons.map(({ id }) => id);
  const connection = new Connection({ ...target, cartonIds, dropped, latest: {}, onForce: () => {}, onClosed });
  const stopTimer = clock.after(profile.deadlines.connect, () => void connection.close());
  try {
    await connection.open().finally(stopTimer);
    const scans = new Set<Scanned>();
    let readings: Readings = { now: clock.now() };
    const observed = await observe(connection, WATCH_SECONDS, () => {
      const latest = { ...connection.options.latest, now: clock.now() };
      readings = move?.take(latest) ?? latest;
      if (connection.sensors.scanned) scans.add(connection.sensors.scanned);
    });
    if (!connection.heard) throw new Error(cut ?? NOT_A_ROSBRIDGE);

    const { sensors, robotClock, guard, options } = connection;
    const { maxReadingAge } = site?.policy ?? policySchema.parse({});
    const reaction = spec?.reaction ?? robotSchema.shape.reaction.parse(undefined);
    const latency = Number.isFinite(robotClock.roundTrip) ? robotClock.roundTrip : undefined;
    const toTimeOfDay = Date.now() / 1000 - clock.now();
    const clockOffset = robotClock.offset === undefined ? undefined : -robotClock.offset - toTimeOfDay;
    const checks: Check[] = [
      ...profile.notes.map((note) => warning('profile', note, 'Check each name below against the robot')),
      ...(sensors.version === undefined ? [] : [ok('version', `ROS ${sensors.version}`)]),
      ...observed.map((topic) => topicCheck(topic, connection, maxReadingAge)),
      ...skippedChecks(connection),
      ...frameChecks(connection, site),
      ...(spec ? selfChecks([...scans], readings, spec) : []),
      ...scanChecks(readings),
      ...(move
        ? localizationChecks(site, spec, readings, move.perception.localizer.fitAt(readings.scan?.at ?? 0))
        : []),
      ...(site ? cartonChecks(readings, site) : []),
      ...gripChecks(readings),
      ...(latency === undefined ? [] : [latencyCheck(latency, observed[0], reaction)]),
      ...clockChecks(connection, clockOffset),
      ...(await commandChecks(connection, site && spec && Math.min(site.policy.maxTurnRate, spec.maxTurnRate))),
      ...(await navigationChecks(connection)),
    ];
    if (dropped.malformed + dropped.oversized + dropped.invalid > 0) {
      const counts = Object.entries(dropped).map(([kind, count]) => `${count} ${kind}`);
      const remedy = 'Mend the node or proxy that sends them, or raise maxFrameBytes for oversized ones';
      checks.push(warning('dropped', `frames were dropped: ${counts.join(', ')}`, remedy));
    }
    if (cut !== undefined) checks.push(fault('link', `during the examination, ${cut}`, "Read rosbridge's log"));
    // Any other fault is the better explanation.
    if (checks.every(({ status }) => status !== 'fault')) {
      checks.push(move?.check(checks.find(({ code }) => code === 'scan.self')?.remedy) ?? UNTRIED);
    }
    return {
      ok: checks.every(({ status }) => status !== 'fault'),
      url,
      profile: profile.name,
      rosVersion: sensors.version,
      latency,
      clockOffset,
      topics: observed.map(({ feed: _feed, ...figures }) => figures),
      checks,
      limits: withGripAsFound(
        enforcement(profile, profile.guard && guard.status !== undefined, options.latest.people !== undefined),
        checks,
      ),
      dropped,
    };
  } catch (error) {
    throw cannotConnect(target, error);
  } finally {
    await connection.close();
  }
}
