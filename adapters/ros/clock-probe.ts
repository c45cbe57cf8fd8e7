import { z } from 'zod';
import { type Cancel, type Clock, every } from './clock.ts';
import { clockSchema } from './sense/messages.ts';
import type { RobotClock } from './sense/time.ts';
import type { Channel } from './wire/channel.ts';
import { stampSchema, TYPES } from './wire/dialect.ts';

export const CLOCK_TOPIC = '/clock';
/** In seconds. The shorter one is out of step with a `/clock` at 10 Hz. */
const PERIOD = { usual: 1, least: 0.13 } as const;
/** A call costs rosbridge a new client on ROS 2, so one is made early only once `/clock` has slipped by this much. */
const MAX_SLIP = 0.03;
/** A first call is slow on both ends. */
const FIRST_PROBES = 3;
/** `/clock` may come at 1 kHz. */
const THROTTLE = 0.01;

const timeSchema = z.object({ time: stampSchema });

export interface ProbeOptions {
  channel: Channel;
  clock: Clock;
  robotClock: RobotClock;
  deadline: number;
  /** The odometry's newest stamp, or 0. */
  newestStamp(): number;
}

/**
 * Reads the clock that the robot stamps its readings by. On ROS 2, rosapi tells wall time even under `use_sim_time`,
 * so a simulator is followed on `/clock`. That message might come out of a backlog, so it counts only behind the answer
 * to a call on the same socket, which shows that it was sent after the call.
 */
export class ClockProbe {
  private simulated?: number;
  /** When the last call that was answered had been sent, until a `/clock` message has followed it. */
  private answeredCall?: number;
  /** Link time minus `/clock`: the least since the last beat, and as it was at the last probe. */
  private lag = { least: Number.POSITIVE_INFINITY, probed: Number.POSITIVE_INFINITY };
  private probing = false;
  private probedAt = Number.NEGATIVE_INFINITY;
  private stopTimer?: Cancel;

  constructor(private readonly options: ProbeOptions) {}

  /** If the robot lists `/clock`, the first probe gives it a moment to come. */
  start(listsClock: boolean): void {
    const { channel, clock, robotClock } = this.options;
    channel.subscribeTo({ topic: CLOCK_TOPIC, type: TYPES.clock, period: THROTTLE }, clockSchema, (message) => {
      const { seconds } = message.clock;
      this.simulated = seconds;
      this.lag.least = Math.min(this.lag.least, clock.now() - seconds);
      if (this.answeredCall !== undefined) robotClock.noteProbe(this.answeredCall, clock.now(), seconds, 'simulated');
      this.answeredCall = undefined;
    });
    this.stopTimer = every(clock, PERIOD.least, () => {
      const { least, probed } = this.lag;
      const isFollowed = robotClock.source !== 'rosapi' && Number.isFinite(least);
      const hasSlipped = isFollowed && (robotClock.source === undefined || Math.abs(least - probed) > MAX_SLIP);
      const isDue = !this.probing && (hasSlipped || clock.now() - this.probedAt >= PERIOD.usual);
      this.lag = { least: Number.POSITIVE_INFINITY, probed: isDue ? least : probed };
      if (isDue) void this.probe(1);
    });
    if (!listsClock) void this.probe(FIRST_PROBES);
  }

  stop(): void {
    this.stopTimer?.();
  }

  private async probe(times: number): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    const { channel, clock, robotClock, deadline } = this.options;
    for (let count = 0; count < times; count++) {
      const sent = clock.now();
      this.probedAt = sent;
      const reply = await channel.call('/rosapi/get_time', {}, deadline);
      if (!reply.ok && !reply.answered) continue;
      robotClock.noteRoundTrip(clock.now() - sent);
      const told = reply.ok ? timeSchema.safeParse(reply.values).data?.time.seconds : undefined;
      const isSimulated = this.isSimulated(told);
      this.answeredCall = isSimulated ? sent : undefined;
      if (!isSimulated && told !== undefined) robotClock.noteProbe(sent, clock.now(), told, 'rosapi');
    }
    this.probing = false;
  }

  /** Not every node of a robot need heed `/clock`, and on ROS 1 rosapi does so itself. */
  private isSimulated(told = Number.POSITIVE_INFINITY): boolean {
    const { simulated } = this;
    const stamp = this.options.newestStamp();
    return simulated !== undefined && Math.abs(simulated - stamp) + 1 < Math.abs(told - stamp);
  }
}
