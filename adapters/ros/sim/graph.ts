import { encode } from 'cbor2';
import type { Cancel } from '../clock.ts';
import { fullType, type GoalEnd, type RosVersion, shortType } from '../wire/dialect.ts';

import type { Frame } from '../wire/socket.ts';

const MAX_TOPICS = 1000;
/** cbor2 takes a new chunk for every key of a map. */
const SMALL_CHUNKS = { chunkSize: 64 };

/** One message, built and encoded at most once, and only if somebody takes it. */
export class Envelope {
  private built?: object;
  private readonly frames = new Map<string, Frame>();

  constructor(private readonly build: () => object) {}

  get message(): object {
    this.built ??= this.build();
    return this.built;
  }

  /** rosbridge answers with the name that the client used, which may lack the leading slash. */
  frame(cbor: boolean, topic: string): Frame | undefined {
    const key = `${cbor} ${topic}`;
    const frame = { op: 'publish', topic, msg: this.message };
    if (cbor && hasCovariance(this.message)) return undefined;
    if (!this.frames.has(key)) this.frames.set(key, cbor ? encode(frame, SMALL_CHUNKS) : toJson(frame));
    return this.frames.get(key);
  }
}

/** rosbridge fails to put an array of fixed length into CBOR, and then sends nothing. */
function hasCovariance(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  return 'covariance' in value || Object.values(value).some(hasCovariance);
}

/** As in rosbridge, bytes become base64, and NaN and the infinities all become null. */
function toJson(frame: object): string {
  return JSON.stringify(frame, (_key, value: unknown) => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
    return value instanceof Float32Array || value instanceof Float64Array || value instanceof Int8Array
      ? Array.from(value)
      : value;
  });
}

interface TopicEntry {
  type: string;
  publishers: Set<{ node: string }>;
  /** `spelling` is the name by which a client of rosbridge asked for it. */
  subscribers: Set<{ node: string; spelling?: string; take(envelope: Envelope): void }>;
  /** The last message of each publisher that latches. */
  latched: Map<string, Envelope>;
  /** Fills in what a client left out. Gives nothing for a message that the type cannot hold. */
  admit?(message: unknown): object | undefined;
}

export interface GoalHandle {
  feedback(values: object): void;
  /** On ROS 1, `text` goes into the goal's status. */
  end(end: GoalEnd, result: object, text?: string): void;
}

/** Gives the way to cancel the goal, or nothing if the goal does not have the action's shape. */
export type ActionServer = (goal: unknown, handle: GoalHandle) => Cancel | undefined;

/** The ROS graph of the simulated robot: its topics, services and, on ROS 2, actions. */
export class Graph {
  readonly topics = new Map<string, TopicEntry>();
  readonly services = new Map<string, (args: Record<string, unknown>) => object | Promise<object>>();
  readonly actions = new Map<string, { type: string; start: ActionServer }>();

  constructor(readonly version: RosVersion) {}

  /** The topic, made if need be. Gives nothing if it has another type, or is new and no type is given. */
  topic(name: string, type?: string): TopicEntry | undefined {
    if (this.version === 1 && type !== undefined && type !== shortType(type)) return undefined;
    const known = this.topics.get(name);
    if (known !== undefined) return type === undefined || shortType(type) === shortType(known.type) ? known : undefined;
    if (type === undefined || !/^\w+\/\w+$/.test(shortType(type)) || this.topics.size >= MAX_TOPICS) return undefined;
    const entry: TopicEntry = {
      type: fullType(shortType(type), this.version),
      publishers: new Set(),
      subscribers: new Set(),
      latched: new Map(),
    };
    this.topics.set(name, entry);
    return entry;
  }

  join<T>(name: string, members: Set<T>, member: T): Cancel {
    members.add(member);
    return () => {
      members.delete(member);
      const entry = this.topics.get(name);
      if (entry?.publishers.size === 0 && entry.subscribers.size === 0) this.topics.delete(name);
    };
  }

  publish(name: string, build: () => object, latchedBy?: string): void {
    const entry = this.topics.get(name);
    if (entry === undefined) return;
    const envelope = new Envelope(build);
    if (latchedBy !== undefined) entry.latched.set(latchedBy, envelope);
    for (const subscriber of entry.subscribers) subscriber.take(envelope);
  }

  /** For the robot's own nodes. */
  advertise(node: string, name: string, type: string, latch = false): (build: () => object) => void {
    this.topic(name, type)?.publishers.add({ node });
    return (build) => this.publish(name, build, latch ? node : undefined);
  }

  /** For the robot's own nodes. Whatever `admit` turns down is dropped without a word, as rosbridge drops it. */
  subscribe<T extends object>(
    node: string,
    name: string,
    type: string,
    admit: (message: unknown) => T | undefined,
    listener: (message: T) => void,
  ): void {
    const entry = this.topic(name, type);
    if (entry === undefined) return;
    entry.admit = admit;
    const take = ({ message }: Envelope): void => {
      const admitted = admit(message);
      if (admitted !== undefined) listener(admitted);
    };
    entry.subscribers.add({ node, take });
  }
}
