import { decode } from 'cbor2';
import { AbstractTransport, Ros, type RosbridgeMessage, Topic } from 'roslib';
import { z } from 'zod';
import type { Cancel, Clock } from '../clock.ts';
import type { Dial, Frame, Socket } from './socket.ts';

/** Frames that were thrown away while the link lived on. */
export interface Dropped {
  /** Neither JSON nor CBOR, or no rosbridge message. */
  malformed: number;
  oversized: number;
  /** A message that does not have its type's shape, or holds an impossible value. */
  invalid: number;
}

export interface ChannelOptions {
  dial: Dial;
  clock: Clock;
  maxFrameBytes: number;
  dropped: Dropped;
  signal: AbortSignal;
  /** Not called after `close`. */
  onClosed(reason: string): void;
}

export interface Subscription {
  topic: string;
  type: string;
  cbor?: boolean;
  /** The least time between two messages, in seconds. */
  period?: number;
}

export type Publish = (message: object) => void;
/** `answered` tells a refusal from silence. */
export type ServiceReply = { ok: true; values: unknown } | { ok: false; answered: boolean };

/** roslib would collect fragments without bound and inflate a PNG of any size. Neither is ever asked for. */
const incomingSchema = z.looseObject({ op: z.string().refine((op) => op !== 'fragment' && op !== 'png') });
const responseSchema = z.object({ result: z.boolean().optional(), values: z.unknown().optional() });

class SocketTransport extends AbstractTransport {
  socket?: Socket;
  heard = false;

  constructor(private readonly options: ChannelOptions) {
    super();
  }

  receive(frame: Frame): void {
    const { dropped, maxFrameBytes } = this.options;
    if (frame.length > maxFrameBytes) {
      dropped.oversized++;
      return;
    }
    let message: { op: string };
    try {
      message = incomingSchema.parse(typeof frame === 'string' ? JSON.parse(frame) : decode(frame));
    } catch {
      dropped.malformed++;
      return;
    }
    this.heard ||= message.op === 'publish' || message.op === 'service_response';
    // roslib's own decoder would swallow an exception of our listeners.
    this.emit('message', message);
  }

  send(message: RosbridgeMessage): void {
    this.socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.socket = undefined;
  }

  isOpen = (): boolean => this.socket !== undefined;
  isClosed = (): boolean => !this.isOpen();
  isConnecting = (): boolean => false;
  isClosing = (): boolean => false;
}

/**
 * One rosbridge client for the life of one socket. roslib is never told of the close and never connects twice,
 * so it cannot queue a command: what is sent to a dead socket is gone.
 */
export class Channel {
  private calls = 0;
  private readonly waits = new Set<() => void>();

  private constructor(
    private readonly ros: Ros,
    private readonly transport: SocketTransport,
    private readonly options: ChannelOptions,
  ) {}

  static async open(options: ChannelOptions): Promise<Channel> {
    const transport = new SocketTransport(options);
    const ros = new Ros({ transportFactory: () => Promise.resolve(transport) });
    const channel = new Channel(ros, transport, options);
    await ros.connect('');
    const events = {
      frame: (frame: Frame): void => {
        if (transport.isOpen()) transport.receive(frame);
      },
      closed: (reason: string): void => {
        if (transport.isClosed()) return;
        channel.end();
        options.onClosed(reason);
      },
    };
    transport.socket = await options.dial(events, options.signal);
    transport.emit('open', undefined);
    return channel;
  }

  /** Whether the other end has ever spoken rosbridge. */
  get heard(): boolean {
    return this.transport.heard;
  }

  subscribe({ topic, type, cbor = false, period = 0 }: Subscription, listener: (message: unknown) => void): Cancel {
    const compression = cbor ? 'cbor' : 'none';
    const settings = { name: topic, messageType: type, compression, throttle_rate: Math.round(period * 1000) };
    const subscriber = new Topic({ ros: this.ros, reconnect_on_close: false, ...settings });
    subscriber.subscribe(listener);
    return () => subscriber.unsubscribe(listener);
  }

  /** Hands on only messages of the schema's shape, and counts the rest. */
  subscribeTo<T>(subscription: Subscription, schema: z.ZodType<T>, listener: (message: T) => void): Cancel {
    return this.subscribe(subscription, (message) => {
      const parsed = schema.safeParse(message);
      if (parsed.success) listener(parsed.data);
      else this.options.dropped.invalid++;
    });
  }

  advertise(topic: string, type: string): Publish {
    const publisher = new Topic({ ros: this.ros, name: topic, messageType: type, reconnect_on_close: false });
    publisher.advertise();
    return (message) => publisher.publish(message);
  }

  send(message: RosbridgeMessage): void {
    this.ros.callOnConnection(message);
  }

  /** Hears every frame that carries this id. roslib's Service and Action never remove their listeners. */
  onReply(id: string, listener: (frame: unknown) => void): Cancel {
    this.ros.on(id, listener);
    return () => this.ros.off(id, listener);
  }

  /** Never rejects, and always ends: by an answer, by the deadline, or with the socket. */
  call(service: string, args: object, deadline: number): Promise<ServiceReply> {
    if (this.transport.isClosed()) return Promise.resolve({ ok: false, answered: false });
    return new Promise((resolve) => {
      const id = `call:${this.calls++}`;
      const finish = (reply: ServiceReply): void => {
        stopListening();
        stopTimer();
        this.waits.delete(giveUp);
        resolve(reply);
      };
      const giveUp = (): void => finish({ ok: false, answered: false });
      const stopTimer = this.options.clock.after(deadline, giveUp);
      const stopListening = this.onReply(id, (frame) => {
        const { result, values } = responseSchema.safeParse(frame).data ?? { result: false };
        finish(result === false ? { ok: false, answered: true } : { ok: true, values });
      });
      this.waits.add(giveUp);
      this.send({ op: 'call_service', id, service, args });
    });
  }

  async close(): Promise<void> {
    const { socket } = this.transport;
    this.end();
    await socket?.close();
  }

  private end(): void {
    this.transport.close();
    for (const giveUp of this.waits) giveUp();
  }
}
