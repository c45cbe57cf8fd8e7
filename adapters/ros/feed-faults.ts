import { didYouMean } from '../text.ts';
import type { Connection } from './connection.ts';
import type { Feed, Problem } from './sense/sensors.ts';
import { shortType } from './wire/dialect.ts';

export interface FeedFault {
  code: 'missing' | 'type' | 'silent' | 'stale' | Problem['kind'];
  message: string;
  remedy: string;
}

const REMEDIES: Record<Problem['kind'], string> = {
  invalid: 'Mend the node that publishes it',
  stamp: 'Have its node stamp each message with the time of the measurement',
  frame: "Start localization and robot_state_publisher, or correct the profile's frames",
  joints: "Correct the joint names in the profile's arm section",
};

export const NOT_A_ROSBRIDGE =
  'it takes WebSocket connections, but answers nothing that a rosbridge would. Check the port and the path';

/** Why a topic has no reading younger than `maxAge`, if it has none. */
export function feedFault(feed: Feed, connection: Connection, maxAge: number): FeedFault | undefined {
  const { latest, clock } = connection.options;
  const { topic, problem } = feed;
  if (feed.count === 0) return silenceFault(feed, connection.topics);
  const age = clock.now() - (latest[feed.sensor]?.at ?? Number.NEGATIVE_INFINITY);
  if (age <= maxAge) return undefined;
  if (problem !== undefined) {
    return { code: problem.kind, message: `${topic}: ${problem.message}`, remedy: REMEDIES[problem.kind] };
  }
  return {
    code: 'stale',
    message: `${topic}: its newest reading is ${age.toFixed(2)} s old`,
    remedy: 'Check its rate, the network and the load on the robot',
  };
}

function silenceFault({ topic, type, key }: Feed, topics?: Map<string, string>): FeedFault {
  const actual = topics?.get(topic);
  if (topics !== undefined && actual === undefined) {
    const alike = [...topics].filter(([, other]) => shortType(other) === type).map(([name]) => name);
    const hint = didYouMean(topic, alike) || (alike.length > 0 ? ` Of its type: ${alike.slice(0, 5).join(', ')}.` : '');
    return {
      code: 'missing',
      message: `${topic}: the robot has no such topic.${hint}`,
      remedy: `Start its node, or correct ${key} in the profile`,
    };
  }
  if (actual !== undefined && shortType(actual) !== type) {
    return { code: 'type', message: `${topic}: it is ${actual}, not ${type}`, remedy: `Correct ${key} in the profile` };
  }
  return {
    code: 'silent',
    message: `${topic}: nothing arrives`,
    remedy: `Check that its node runs, that rosbridge's topics_glob allows it, and ${key} in the profile`,
  };
}

export function inWords({ message, remedy }: Pick<FeedFault, 'message' | 'remedy'>): string {
  return `${message}${/[.?]$/.test(message) ? '' : '.'} ${remedy}`;
}
