import { z } from 'zod';
import type { ActionClient, OnEnd } from '../command/actions.ts';
import type { Channel } from '../wire/channel.ts';

/** As `std_srvs/Trigger` answers. */
const refusalSchema = z.object({ success: z.literal(false), message: z.string().catch('') });

export interface ServiceSockets {
  calls: Channel;
  stops: Channel;
  replace(channel: Channel): Promise<Channel | undefined>;
}

/** Runs goals as calls of services, on a socket of their own. Only another service can stop one. */
export class ServiceCalls {
  private calls?: Channel;
  private current?: object;
  private isStopping = false;

  constructor(
    private readonly stopService: string,
    private readonly deadline: number,
    private readonly sockets: ServiceSockets,
  ) {
    this.calls = sockets.calls;
  }

  clientFor(service: string): ActionClient {
    return {
      send: (request, seconds, onEnd) => this.call(service, request, seconds, onEnd),
      cancel: () => this.abandon(),
      cancelAll: () => this.stop(),
      running: () => this.current !== undefined,
      isFree: () => this.calls !== undefined && this.current === undefined && !this.isStopping,
      pulse: () => {},
    };
  }

  private call(service: string, request: object, seconds: number, onEnd: OnEnd): void {
    const call = {};
    this.current = call;
    void this.calls?.call(service, request, seconds + this.deadline).then((reply) => {
      if (this.current !== call) return;
      if (!reply.ok && !reply.answered) return onEnd(`${service} gave no answer`);
      this.current = undefined;
      const refusal = reply.ok ? refusalSchema.safeParse(reply.values).data : { message: 'the call was refused' };
      onEnd(refusal && `${service} failed (${refusal.message.slice(0, 200)})`);
    });
  }

  /** rosbridge may read nothing more from a socket until its call is answered, and would then start the next one late. */
  private abandon(): void {
    const blocked = this.current && this.calls;
    this.current = undefined;
    if (blocked === undefined) return;
    this.calls = undefined;
    void this.sockets.replace(blocked).then((channel) => {
      this.calls = channel;
    });
  }

  private stop(): void {
    if (this.isStopping) return;
    this.isStopping = true;
    void this.sockets.stops.call(this.stopService, {}, this.deadline).then(() => {
      this.isStopping = false;
    });
  }
}
