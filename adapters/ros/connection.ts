import { z } from 'zod';
import { type Cancel, every } from './clock.ts';
import { GuardWatch } from './command/guard-status.ts';
import { type SensorOptions, Sensors } from './sense/sensors.ts';
import { RobotClock } from './sense/time.ts';
import { Channel } from './wire/channel.ts';
import { stampSchema } from './wire/dialect.ts';
import type { Dial } from './wire/socket.ts';

const PROBE_PERIOD = 1;
/** A first call is slow on both ends. */
const FIRST_PROBES = 3;

const timeSchema = z.object({ time: stampSchema });
const topicsSchema = z.object({ topics: z.array(z.string()), types: z.array(z.string()) });

export interface ConnectionOptions extends Omit<SensorOptions, 'robotClock'> {
  dial: Dial;
  onClosed(reason: string): void;
}

/** The sockets of one attempt to reach a robot, and all that is read over them. It sends no command. */
export class Connection {
  readonly robotClock = new RobotClock();
  readonly sensors: Sensors;
  /** Each topic's type, once rosapi has told. */
  topics?: Map<string, string>;
  private readonly channels = new Set<Channel>();
  private readonly ended = new AbortController();
  private opened?: { guard: GuardWatch; services: Channel };
  private stopProbing?: Cancel;
  private probing = false;

  constructor(readonly options: ConnectionOptions) {
    this.sensors = new Sensors({ ...options, robotClock: this.robotClock });
  }

  get guard(): GuardWatch {
    if (this.opened === undefined) throw new Error('the connection has not been opened');
    return this.opened.guard;
  }

  get closed(): boolean {
    return this.ended.signal.aborted;
  }

  /** Whether the other end has ever spoken rosbridge. */
  get heard(): boolean {
    return [...this.channels].some((channel) => channel.heard);
  }

  /** Services and images have their own sockets, since either can hold up every frame behind it. */
  async open(): Promise<void> {
    const { profile, clock, dropped } = this.options;
    const services = await this.openChannel();
    // Asked first, because our own subscriptions would add to the list.
    const listing = services.call('/rosapi/topics', {}, profile.deadlines.service);
    const readings = await this.openChannel();
    this.opened = { services, guard: new GuardWatch(readings, profile.guardTopics.status, clock, dropped) };
    this.sensors.listen(readings);
    this.stopProbing = every(clock, PROBE_PERIOD, () => void this.probe(1));
    void listing.then((reply) => {
      const list = reply.ok ? topicsSchema.safeParse(reply.values).data : undefined;
      this.topics = list && new Map(list.topics.map((topic, index) => [topic, list.types[index] ?? '']));
      return this.probe(FIRST_PROBES);
    });
    if (profile.image !== undefined) this.sensors.listenToImages(await this.openChannel(), profile.image);
  }

  /** Gives nothing if the service is missing, too slow, or answers in another shape. */
  async ask<T>(service: string, args: object, schema: z.ZodType<T>): Promise<T | undefined> {
    const { clock, profile } = this.options;
    const sent = clock.now();
    const reply = await this.opened?.services.call(service, args, profile.deadlines.service);
    if (reply?.ok || reply?.answered) this.robotClock.noteRoundTrip(clock.now() - sent);
    return reply?.ok ? schema.safeParse(reply.values).data : undefined;
  }

  async openChannel(): Promise<Channel> {
    const { dial, clock, dropped, profile, onClosed } = this.options;
    const { signal } = this.ended;
    const channel = await Channel.open({
      dial,
      clock,
      dropped,
      signal,
      onClosed,
      maxFrameBytes: profile.maxFrameBytes,
    });
    this.channels.add(channel);
    if (!this.closed) return channel;
    await channel.close();
    throw new Error('the connection closed');
  }

  async replaceChannel(old: Channel): Promise<Channel | undefined> {
    this.channels.delete(old);
    const [channel] = await Promise.allSettled([this.openChannel(), old.close()]);
    if (channel.status === 'fulfilled') return channel.value;
    if (!this.closed) this.options.onClosed('a socket for goals could not be opened again');
    return undefined;
  }

  async close(): Promise<void> {
    this.ended.abort();
    this.stopProbing?.();
    await Promise.all([...this.channels].map((channel) => channel.close()));
  }

  private async probe(times: number): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    const { clock } = this.options;
    for (let count = 0; count < times; count++) {
      const sent = clock.now();
      const answer = await this.ask('/rosapi/get_time', {}, timeSchema);
      if (answer !== undefined) this.robotClock.noteProbe(sent, clock.now(), answer.time.seconds);
    }
    this.probing = false;
  }
}
