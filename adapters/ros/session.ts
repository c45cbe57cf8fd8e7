import { AwakeTime, type Cancel, every, sleep } from './clock.ts';
import type { Commander, Report } from './command/commander.ts';
import { openCommander } from './command/open.ts';
import { Connection, type ConnectionOptions } from './connection.ts';
import { feedFault, inWords, NOT_A_ROSBRIDGE } from './feed-faults.ts';
import { openSkills, type RosSkills } from './own-arm/skills.ts';
import type { Feed } from './sense/sensors.ts';
import type { RosVersion } from './wire/dialect.ts';

const PULSE = 0.02;
const MAX_LAP = 0.05;
/** How long an optional topic that the robot does not list is waited for. */
const OPTIONAL_GRACE = 0.5;
/** The share of the connect deadline that a needed topic gets if the robot does not list it. */
const UNLISTED_SHARE = 0.4;

export interface SessionOptions extends Omit<ConnectionOptions, 'onClosed' | 'onForce'> {
  shadow: boolean;
  report: Report;
}

/** One connection from its dial to its loss. A lost session is never used again, so nothing of it can be resent. */
export class Session {
  readonly connection: Connection;
  commander?: Commander;
  skills?: RosSkills;
  private live = false;
  /** Why the session ended while it was starting. */
  private failure?: string;
  private stopPulse?: Cancel;

  constructor(private readonly options: SessionOptions) {
    this.connection = new Connection({
      ...options,
      onForce: () => this.commander?.onForce(),
      onClosed: (reason) => this.lose(reason),
    });
  }

  /** Resolves once every needed reading has arrived. Otherwise it closes all, and rejects with the cause in words. */
  async start(): Promise<RosVersion> {
    const { clock, profile } = this.options;
    const { connection } = this;
    const awake = new AwakeTime(clock, 5 * MAX_LAP);
    const late = (): boolean => awake.now() > profile.deadlines.connect * (this.lacksTopic() ? UNLISTED_SHARE : 1);
    let dialling = true;
    const stopTimer = every(clock, PULSE, () => {
      awake.lap();
      this.commander?.pulse();
      if (dialling && late()) void connection.close();
    });
    const waitUntil = async (faults: () => string[]): Promise<void> => {
      dialling = false;
      while (faults().length > 0 && !late() && !connection.closed && this.failure === undefined) {
        await sleep(clock, PULSE);
      }
      const causes = this.failure === undefined ? faults() : [this.failure];
      if (causes.length > 0) throw new Error(connection.heard ? causes.join('\n') : (this.failure ?? NOT_A_ROSBRIDGE));
      dialling = true;
    };
    try {
      await connection.open();
      await waitUntil(() => this.missingReadings(awake.now()));
      const version = connection.sensors.version ?? 1;
      if (!this.options.shadow) this.commander = await openCommander(connection, version, this.options.report);
      this.skills = this.commander && (await openSkills(connection, version, this.commander, this.options.report));
      await waitUntil(() => [this.commander?.doubt() ?? []].flat());
      if (connection.closed) throw new Error('the connection closed');
      this.watch();
      return version;
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      stopTimer();
    }
  }

  /** Stops what an earlier connection left running. */
  stopLeftovers(): void {
    this.commander?.stopLeftovers();
    this.skills?.cancelAll();
  }

  async close(): Promise<void> {
    this.live = false;
    this.stopPulse?.();
    this.skills?.halt();
    this.commander?.release();
    await this.connection.close();
  }

  private lacksTopic(): boolean {
    const { sensors, topics } = this.connection;
    return sensors.feeds.some((feed) => !feed.optional && feed.count === 0 && topics?.has(feed.topic) === false);
  }

  private missingReadings(waited: number): string[] {
    const { profile } = this.options;
    const { connection } = this;
    const needed = (feed: Feed): boolean => {
      if (!feed.optional || feed.count > 0 || feed.sensor === 'image') return feed.sensor !== 'image';
      return waited < (connection.topics?.has(feed.topic) ? profile.deadlines.connect / 2 : OPTIONAL_GRACE);
    };
    const maxAge = (feed: Feed): number => profile.deadlines[feed.sensor === 'base' ? 'fresh' : 'connect'];
    return connection.sensors.feeds
      .filter(needed)
      .flatMap((feed) => feedFault(feed, connection, maxAge(feed)) ?? [])
      .map(inWords);
  }

  /** An open socket proves nothing: the link lives while odometry is fresh and commands get through. */
  private watch(): void {
    const { clock, profile, latest } = this.options;
    const awake = new AwakeTime(clock, MAX_LAP);
    let wellAt = 0;
    this.live = true;
    this.stopPulse = every(clock, PULSE, () => {
      awake.lap();
      this.commander?.pulse();
      this.skills?.pulse();
      const stale = clock.now() - (latest.base?.at ?? Number.NEGATIVE_INFINITY) > profile.deadlines.fresh;
      const doubt = stale ? this.staleOdometry() : this.commander?.doubt();
      if (doubt === undefined) wellAt = awake.now();
      else if (awake.now() - wellAt > profile.deadlines.stall) this.lose(`the link stalled: ${doubt}`);
    });
  }

  private staleOdometry(): string {
    const feed = this.connection.sensors.feeds.find(({ sensor }) => sensor === 'base');
    return (feed && feedFault(feed, this.connection, 0)?.message) ?? 'no fresh odometry';
  }

  private lose(reason: string): void {
    if (this.live) this.options.report({ kind: 'lost', message: reason });
    else this.failure ??= reason;
  }
}
