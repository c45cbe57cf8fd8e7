import { Perception } from '../../../safety/monitor/perception.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import { type RobotSpec, robotSchema, type Site } from '../../../safety/schema/site.ts';
import { cannotConnect, type RobotAddress, resolveAddress } from '../connect.ts';
import { Connection } from '../connection.ts';
import { NOT_A_ROSBRIDGE } from '../feed-faults.ts';
import { commandChecks, enforcement } from './commands.ts';
import { clockChecks, frameChecks, latencyCheck, observe, topicCheck } from './readings.ts';
import { type Check, type DoctorReport, fault, ok, warning } from './report.ts';
import { gripChecks, localizationChecks, scanChecks, withGripAsMeasured } from './senses.ts';

const WATCH_SECONDS = 2;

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
  const connection = new Connection({ ...target, dropped, latest: {}, onForce: () => {}, onClosed });
  const stopTimer = clock.after(profile.deadlines.connect, () => void connection.close());
  try {
    await connection.open().finally(stopTimer);
    const spec = robot ?? site?.robots[0];
    const perception = site && spec && new Perception(site, spec);
    let readings: Readings = { now: clock.now() };
    const observed = await observe(connection, WATCH_SECONDS, () => {
      const latest = { ...connection.options.latest, now: clock.now() };
      readings = perception?.take(latest) ?? latest;
    });
    if (!connection.heard) throw new Error(cut ?? NOT_A_ROSBRIDGE);

    const { sensors, robotClock, guard, options } = connection;
    const { maxReadingAge } = site?.policy ?? policySchema.parse({});
    const reaction = robot?.reaction ?? robotSchema.shape.reaction.parse(undefined);
    const latency = Number.isFinite(robotClock.roundTrip) ? robotClock.roundTrip : undefined;
    const toTimeOfDay = Date.now() / 1000 - clock.now();
    const clockOffset = robotClock.offset === undefined ? undefined : -robotClock.offset - toTimeOfDay;
    const checks: Check[] = [
      ...profile.notes.map((note) => warning('profile', note, 'Check each name below against the robot')),
      ...(sensors.version === undefined ? [] : [ok('version', `ROS ${sensors.version}`)]),
      ...observed.map((topic) => topicCheck(topic, connection, maxReadingAge)),
      ...frameChecks(connection, site),
      ...scanChecks(readings),
      ...(perception
        ? localizationChecks(site, spec, readings, perception.localizer.fitAt(readings.scan?.at ?? 0))
        : []),
      ...gripChecks(readings),
      ...(latency === undefined ? [] : [latencyCheck(latency, observed[0], reaction)]),
      ...clockChecks(connection, clockOffset),
      ...(await commandChecks(connection)),
    ];
    if (dropped.malformed + dropped.oversized + dropped.invalid > 0) {
      const counts = Object.entries(dropped).map(([kind, count]) => `${count} ${kind}`);
      const remedy = 'Mend the node or proxy that sends them, or raise maxFrameBytes for oversized ones';
      checks.push(warning('dropped', `frames were dropped: ${counts.join(', ')}`, remedy));
    }
    if (cut !== undefined) checks.push(fault('link', `during the examination, ${cut}`, "Read rosbridge's log"));
    return {
      ok: checks.every(({ status }) => status !== 'fault'),
      url,
      profile: profile.name,
      rosVersion: sensors.version,
      latency,
      clockOffset,
      topics: observed.map(({ feed: _feed, ...figures }) => figures),
      checks,
      limits: withGripAsMeasured(
        enforcement(profile, profile.guard && guard.status !== undefined, options.latest.people !== undefined),
        readings,
      ),
      dropped,
    };
  } catch (error) {
    throw cannotConnect(target, error);
  } finally {
    await connection.close();
  }
}
