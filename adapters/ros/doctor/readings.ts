import { ageLimit } from '../../../safety/rules/readiness.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { sleep } from '../clock.ts';
import type { Connection } from '../connection.ts';
import { feedFault } from '../feed-faults.ts';
import type { Profile } from '../profile.ts';
import type { Feed } from '../sense/sensors.ts';
import { type Check, fault, milliseconds, ok, type TopicFigures, warning } from './report.ts';

const SAMPLE_PERIOD = 0.02;
/** Beyond this, the time of a receipt and of the robot's own logs no longer line up. */
const NOTABLE_OFFSET = 1;

export interface Observed extends TopicFigures {
  feed: Feed;
}

/** Waits for the topics to start, then watches them for `seconds`. */
export async function observe(connection: Connection, seconds: number, onSample: () => void): Promise<Observed[]> {
  const { clock, latest, profile } = connection.options;
  const { feeds } = connection.sensors;
  const patience = clock.now() + profile.deadlines.connect;
  const awaited = (feed: Feed): boolean => feed.count === 0 && connection.topics?.has(feed.topic) !== false;
  while (feeds.some(awaited) && clock.now() < patience) await sleep(clock, SAMPLE_PERIOD);

  const watches = feeds.map((feed) => ({ feed, countBefore: feed.count, ages: [] as number[] }));
  const start = clock.now();
  while (clock.now() - start < seconds) {
    await sleep(clock, SAMPLE_PERIOD);
    onSample();
    for (const { feed, ages } of watches) {
      const reading = latest[feed.sensor];
      if (reading !== undefined) ages.push(clock.now() - reading.at);
    }
  }
  return watches.map(({ feed, countBefore, ages }) => ({
    feed,
    topic: feed.topic,
    type: feed.type,
    rate: (feed.count - countBefore) / (clock.now() - start),
    age: ages.sort((a, b) => a - b)[Math.floor(0.95 * ages.length)],
  }));
}

function limitOf({ sensor, period = 0 }: Feed, { deadlines }: Profile, maxAge: number): number {
  if (sensor === 'image') return 2 * period + 1;
  // The link has a limit of its own on odometry, and sends no velocity beyond it.
  return sensor === 'base' ? Math.min(maxAge, deadlines.fresh) : ageLimit(sensor, maxAge);
}

/** Items that were left out of messages that otherwise counted. */
export function skippedChecks({ sensors }: Connection): Check[] {
  return [...sensors.skipped].map(([topic, flaw]) =>
    warning('topic.skipped', `${topic}: an invalid entry is left out (${flaw})`, 'Mend the node that publishes it'),
  );
}

export function topicCheck({ feed, topic, rate, age = 0 }: Observed, connection: Connection, maxAge: number): Check {
  const isImage = feed.sensor === 'image';
  const optional = isImage || (feed.optional && feed.count === 0);
  const limit = limitOf(feed, connection.options.profile, maxAge);
  const found = feedFault(feed, connection, limit);
  if (found !== undefined && found.code !== 'stale') {
    return (optional ? warning : fault)(`topic.${found.code}`, found.message, found.remedy);
  }
  const figures = `${topic}: ${rate.toFixed(1)} Hz, up to ${milliseconds(age)} old`;
  if (age <= limit) return ok('topic', figures);
  const remedy = rate * limit < 2 ? 'Publish it more often' : 'Find what delays it: the network, its node or rosbridge';
  return (optional ? warning : fault)('topic.stale', `${figures}, and stale after ${milliseconds(limit)}`, remedy);
}

export function latencyCheck(latency: number, odometry: Observed | undefined, reaction: number): Check {
  const message = `a round trip takes ${milliseconds(latency)}`;
  const needed = latency / 2 + (odometry?.age ?? 0);
  if (needed <= reaction) return ok('latency', message);
  return warning(
    'latency',
    `${message}, so from a reading to its command takes up to ${milliseconds(needed)}, ` +
      `more than the robot's reaction of ${milliseconds(reaction)}`,
    "Run the bridge nearer to the robot, or raise the robot's reaction in the site",
  );
}

export function clockChecks(connection: Connection, offset: number | undefined): Check[] {
  if (offset === undefined) {
    const message = "the robot's clock could not be read in time, so a constant lag in a sensor would go unseen";
    return [warning('clock.unknown', message, 'Start the rosapi node beside rosbridge, and allow /rosapi/get_time')];
  }
  const message = `the robot's clock is ${Math.abs(offset).toFixed(3)} s ${offset < 0 ? 'behind' : 'ahead of'} this one`;
  const strays = connection.sensors.feeds.filter((feed) => feed.newest > 0 && !feed.clock.onRobotClock);
  let clock = ok('clock', message);
  if (connection.robotClock.source === 'simulated')
    clock = ok('clock', 'the robot runs on the simulated time of /clock');
  else if (Math.abs(offset) >= NOTABLE_OFFSET) {
    clock = warning(
      'clock.offset',
      `${message}. Ages are still right`,
      'Run chrony or NTP on both, so that logs line up',
    );
  }
  return [
    clock,
    ...strays.map(({ topic }) =>
      warning(
        'clock.topic',
        `${topic}: its stamps are not on the robot's ROS clock, so a constant lag would go unseen`,
        'Synchronize the computer that stamps it, and set use_sim_time alike on all nodes',
      ),
    ),
  ];
}

export function frameChecks(connection: Connection, site?: Site): Check[] {
  const { latest, profile } = connection.options;
  if (latest.base === undefined) return [];
  const [x, y, yaw] = latest.base.pose;
  const { base, map } = profile.frames;
  const message = `${base} is at [${[x, y, yaw].map((value) => value.toFixed(2)).join(', ')}] in ${map}`;
  if (site === undefined || isInside(site, x, y)) return [ok('frames', message)];
  return [
    fault('frames.site', `${message}, outside the site`, 'Localize the robot on the map that the site describes'),
  ];
}

function isInside({ bounds, map }: Site, x: number, y: number): boolean {
  if (bounds !== undefined) {
    const [[left, bottom], [right, top]] = bounds;
    if (x < left || x > right || y < bottom || y > top) return false;
  }
  if (map === undefined) return true;
  const [dx, dy, yaw] = [x - map.origin[0], y - map.origin[1], map.origin[2]];
  const column = (dx * Math.cos(yaw) + dy * Math.sin(yaw)) / map.resolution;
  const row = (dy * Math.cos(yaw) - dx * Math.sin(yaw)) / map.resolution;
  return column >= 0 && column <= map.width && row >= 0 && row <= map.height;
}
