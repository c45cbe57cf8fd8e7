import { CLOCK_TOPIC, ClockProbe } from './clock-probe.ts';
import { GuardWatch } from './command/guard-status.ts';
import { Rosapi } from './rosapi.ts';
import { type SensorOptions, Sensors } from './sense/sensors.ts';
import { RobotClock } from './sense/time.ts';
import { Channel } from './wire/channel.ts';
import type { Dial } from './wire/socket.ts';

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
  private opened?: { guard: GuardWatch; rosapi: Rosapi };
  private probe?: ClockProbe;

  constructor(readonly options: ConnectionOptions) {
    this.sensors = new Sensors({ ...options, robotClock: this.robotClock });
  }

  get guard(): GuardWatch {
    if (this.opened === undefined) throw new Error('the connection has not been opened');
    return this.opened.guard;
  }

  get rosapi(): Rosapi {
    if (this.opened === undefined) throw new Error('the connection has not been opened');
    return this.opened.rosapi;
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
    const rosapi = new Rosapi(services, profile.deadlines.service);
    // Asked first, because our own subscriptions would add to the list.
    const listing = rosapi.topics();
    const readings = await this.openChannel();
    this.opened = { rosapi, guard: new GuardWatch(readings, profile.guardTopics.status, clock, dropped) };
    this.sensors.listen(readings);
    const newestStamp = (): number => this.sensors.feeds.find(({ sensor }) => sensor === 'base')?.newest ?? 0;
    const { robotClock } = this;
    this.probe = new ClockProbe({
      channel: services,
      clock,
      robotClock,
      deadline: profile.deadlines.service,
      newestStamp,
    });
    void listing.then((topics) => {
      this.topics = topics;
      if (!this.closed) this.probe?.start(topics?.has(CLOCK_TOPIC) ?? false);
    });
    if (profile.image !== undefined) this.sensors.listenToImages(await this.openChannel(), profile.image);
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
    this.probe?.stop();
    await Promise.all([...this.channels].map((channel) => channel.close()));
  }
}
