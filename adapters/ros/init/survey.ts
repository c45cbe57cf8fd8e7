import type { z } from 'zod';
import { InputError } from '../../input-error.ts';
import { type RobotAddress, resolveAddress } from '../address.ts';
import { type Cancel, type Clock, sleep } from '../clock.ts';
import { type GuardStatus, GuardWatch } from '../command/guard-status.ts';
import { NOT_A_ROSBRIDGE } from '../feed-faults.ts';
import { ownerOf, Rosapi } from '../rosapi.ts';
import { FrameTree } from '../sense/frames.ts';
import * as messages from '../sense/messages.ts';
import { TfListener } from '../sense/tf-listener.ts';
import { Channel } from '../wire/channel.ts';
import { type RosVersion, shortType, TYPES } from '../wire/dialect.ts';
import { MAX_FRAME } from '../wire/socket.ts';
import { type BaseLimits, readBaseLimits } from './base-limits.ts';
import { filterInfoSchema, gridSchema, locatedSchema, polygonSchema } from './messages.ts';

/** In seconds: the least that is watched, and the most that a topic, a map and a service are waited for. */
const WAIT = { least: 2, topic: 5, map: 20, service: 5 } as const;
const SAMPLE_PERIOD = 0.05;
const MAX_SAMPLES = 200;
const MAX_TOPICS_OF_A_TYPE = 32;
/** No transform expires while the survey is read. */
const LIFETIME = 1e9;

/** The messages of each topic that gave valid ones, oldest first. */
export type Samples<S extends z.ZodType> = Map<string, z.infer<S>[]>;

export interface VelocityInput {
  stamped: boolean;
  limits: BaseLimits;
}

/** What a robot published in a few seconds. */
export interface Survey {
  url: string;
  /** Each topic's type, as ROS 1 spells it. */
  topics: Map<string, string>;
  /** Why a topic that was listened to gave no sample. */
  flaws: Map<string, string>;
  trees: Map<string, FrameTree>;
  guards: Map<string, GuardStatus>;
  /** The velocity topics that some node listens to. */
  inputs: Map<string, VelocityInput>;
  odometry: Samples<typeof locatedSchema>;
  scans: Samples<typeof messages.scanSchema>;
  joints: Samples<typeof messages.jointStateSchema>;
  detections: Samples<typeof messages.cartonsSchema>;
  footprints: Samples<typeof polygonSchema>;
  filters: Samples<typeof filterInfoSchema>;
  grids: Samples<typeof gridSchema>;
}

export function topicsOf({ topics }: Pick<Survey, 'topics'>, ...types: string[]): string[] {
  return [...topics.keys()].filter((topic) => types.includes(topics.get(topic) ?? '')).sort();
}

/** Only subscribes and asks rosapi. */
export async function surveyRobot(address: RobotAddress): Promise<Survey> {
  const { url, clock, dial } = resolveAddress(address);
  const ended = new AbortController();
  const dropped = { malformed: 0, oversized: 0, invalid: 0 };
  const onClosed = (reason: string): void => ended.abort(new Error(reason));
  const channels: Channel[] = [];
  const open = async (): Promise<Channel> => {
    const stopTimer = clock.after(WAIT.topic, () => ended.abort());
    const options = { dial, clock, dropped, onClosed, signal: ended.signal, maxFrameBytes: MAX_FRAME };
    const channel = await Channel.open(options).finally(stopTimer);
    channels.push(channel);
    return channel;
  };
  try {
    const services = await open();
    const rosapi = new Rosapi(services, WAIT.service);
    const listed = await rosapi.topics();
    const noRosapi = 'rosapi does not list its topics. Start the rosapi node beside rosbridge';
    if (listed === undefined) throw new Error(services.heard ? noRosapi : NOT_A_ROSBRIDGE);
    const topics = new Map([...listed].map(([topic, type]) => [topic, shortType(type)]));
    const heard = await listen(topics, await open(), await open(), clock, ended.signal);
    const version = [...heard.odometry.values()][0]?.[0]?.header.stamp.version ?? 2;
    const inputs = await velocityInputs(topics, rosapi, version);
    ended.signal.throwIfAborted();
    return { url, topics, inputs, ...heard };
  } catch (cause) {
    throw new InputError(`cannot survey the robot at ${url}: ${(cause as Error).message}`, { cause });
  } finally {
    await Promise.all(channels.map((channel) => channel.close()));
  }
}

/** Maps have their own socket, since one holds up every frame behind it. */
async function listen(
  topics: Survey['topics'],
  channel: Channel,
  maps: Channel,
  clock: Clock,
  signal: AbortSignal,
): Promise<Omit<Survey, 'url' | 'topics' | 'inputs'>> {
  const named = (type: string, pattern: RegExp): string[] =>
    topicsOf({ topics }, type)
      .filter((topic) => pattern.test(topic))
      .slice(0, MAX_TOPICS_OF_A_TYPE);
  const flaws = new Map<string, string>();
  const awaited = new Map<string, number>();
  const sample = <S extends z.ZodType>(type: string, schema: S, pattern = /./): Samples<S> => {
    const samples: Samples<S> = new Map();
    const isMap = type === TYPES.grid;
    for (const topic of named(type, pattern)) {
      flaws.set(topic, 'nothing arrives');
      awaited.set(topic, clock.now() + (isMap ? WAIT.map : WAIT.topic));
      const subscription = { topic, type, cbor: isMap || type === TYPES.scan };
      const leave: Cancel = (isMap ? maps : channel).subscribe(subscription, (raw) => {
        awaited.delete(topic);
        const { success, data, error } = schema.safeParse(raw);
        if (success) samples.set(topic, [...(samples.get(topic) ?? []).slice(isMap ? 1 : -MAX_SAMPLES), data]);
        else flaws.set(topic, `its messages are invalid (${messages.flawOf(error)})`);
        if (success && isMap) queueMicrotask(() => leave());
      });
    }
    return samples;
  };

  const trees = new Map(named(TYPES.tf, /\/tf$/).map((topic) => [topic, new FrameTree()]));
  const listeners = [...trees].map(([topic, tree]) => {
    const listener = new TfListener(tree, clock, LIFETIME, () => {});
    listener.listen(channel, { topic, staticTopic: `${topic}_static` });
    return listener;
  });
  const uncounted = { malformed: 0, oversized: 0, invalid: 0 };
  const watches = named(TYPES.text, /\/pickbridge\/status$/).map(
    (topic) => [topic, new GuardWatch(channel, topic, clock, uncounted)] as const,
  );
  const samples = {
    odometry: sample(TYPES.odometry, locatedSchema),
    scans: sample(TYPES.scan, messages.scanSchema),
    joints: sample(TYPES.joints, messages.jointStateSchema),
    detections: sample(TYPES.detections, messages.cartonsSchema),
    footprints: sample(TYPES.polygon, polygonSchema, /footprint$/),
    filters: sample(TYPES.filterInfo, filterInfoSchema),
    grids: sample(TYPES.grid, gridSchema, /^(?!.*_costmap\/|.*\/costmap$)/),
  };

  // Transforms and the guard's status come late if the readings did, so the watch begins anew with the last topic.
  for (let until = clock.now() + WAIT.least; clock.now() < until; ) {
    await sleep(clock, SAMPLE_PERIOD);
    signal.throwIfAborted();
    if ([...awaited.values()].some((deadline) => clock.now() < deadline)) until = clock.now() + WAIT.least;
    if ([...samples.odometry.values()][0]?.[0]?.header.stamp.version !== 2) continue;
    for (const listener of listeners) listener.fetchStatic(false);
  }
  const guards = new Map(watches.flatMap(([topic, { status }]) => (status ? [[topic, status] as const] : [])));
  return { flaws, trees, guards, ...samples };
}

async function velocityInputs(
  topics: Survey['topics'],
  rosapi: Rosapi,
  version: RosVersion,
): Promise<Survey['inputs']> {
  const inputs: Survey['inputs'] = new Map();
  for (const topic of topicsOf({ topics }, TYPES.twist, TYPES.twistStamped).slice(0, MAX_TOPICS_OF_A_TYPE)) {
    const listeners = (await rosapi.nodesOf(topic, 'subscribers')) ?? [];
    const nodes = listeners.filter((node) => !/rosbridge|rosbag|\/record/.test(node));
    if (nodes.length === 0) continue;
    // On ROS 1 a controller is no node, and keeps its parameters beside its topic.
    const owners = version === 1 ? [ownerOf(topic), ...nodes].filter(Boolean) : nodes;
    const limits = await readBaseLimits(rosapi, version, owners);
    inputs.set(topic, { stamped: topics.get(topic) === TYPES.twistStamped, limits });
  }
  return inputs;
}
