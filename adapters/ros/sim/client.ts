import { z } from 'zod';
import type { Cancel, Clock } from '../clock.ts';
import { shortType, statusCode } from '../wire/dialect.ts';
import type { Frame, Socket, SocketEvents } from '../wire/socket.ts';
import type { Envelope, Graph } from './graph.ts';

export const BRIDGE_NODE = '/rosbridge_websocket';
/** Beyond this backlog a client misses messages, and beyond four times this it is cut off. */
export const MAX_BACKLOG = 1024 * 1024;
const MAX_SUBSCRIPTION_IDS = 100;

const name = z.string().max(500);
const id = z.union([name, z.number()]).optional();
const type = name.nullish().transform((text) => text || undefined);

const requestSchema = z.discriminatedUnion('op', [
  z.object({ op: z.literal('advertise'), topic: name, type: name, latch: z.boolean().default(false) }),
  z.object({ op: z.literal('unadvertise'), topic: name }),
  z.object({ op: z.literal('publish'), topic: name, msg: z.record(z.string(), z.unknown()).default({}) }),
  z.object({
    op: z.literal('subscribe'),
    id,
    topic: name,
    type,
    throttle_rate: z.number().int().default(0),
    compression: name.default('none'),
  }),
  z.object({ op: z.literal('unsubscribe'), id, topic: name }),
  z.object({ op: z.literal('call_service'), id, service: name, args: z.unknown().optional() }),
  z.object({
    op: z.literal('send_action_goal'),
    id,
    action: name,
    action_type: name,
    args: z.unknown().optional(),
    feedback: z.boolean().default(false),
  }),
  z.object({ op: z.literal('cancel_action_goal'), id, action: name }),
]);

type Request<Op> = Extract<z.infer<typeof requestSchema>, { op: Op }>;
type Id = z.infer<typeof id>;

export const resolved = (name: string): string => (name.startsWith('/') ? name : `/${name}`);

/** rosbridge's side of one connection. Like rosbridge, it answers a bad request with silence. */
export class BridgeClient implements SocketEvents {
  private readonly advertised = new Map<string, { latch: boolean; leave: Cancel }>();
  private readonly subscribed = new Map<string, { requests: Map<Id, Request<'subscribe'>>; leave: Cancel }>();
  private readonly goals = new Map<Id, Cancel>();

  constructor(
    private readonly graph: Graph,
    private readonly socket: Socket,
    private readonly clock: Clock,
  ) {}

  frame(frame: Frame): void {
    const request = requestSchema.safeParse(parsePythonJson(String(frame))).data;
    if (request?.op === 'advertise') this.advertise(request.topic, request.type, request.latch);
    else if (request?.op === 'unadvertise') this.unadvertise(resolved(request.topic));
    else if (request?.op === 'publish') this.publish(request);
    else if (request?.op === 'subscribe') this.subscribe(request);
    else if (request?.op === 'unsubscribe') this.unsubscribe(request);
    else if (request?.op === 'call_service') this.callService(request);
    else if (request?.op === 'send_action_goal' && this.graph.version === 2) this.sendGoal(request);
    else if (request?.op === 'cancel_action_goal') this.goals.get(request.id)?.();
  }

  /** Goals outlive their client. */
  closed(): void {
    for (const { leave } of [...this.advertised.values(), ...this.subscribed.values()]) leave();
  }

  private advertise(topic: string, type?: string, latch = false): void {
    const name = resolved(topic);
    const entry = this.graph.topic(name, type);
    if (entry === undefined || this.advertised.has(name)) return;
    this.advertised.set(name, { latch, leave: this.graph.join(name, entry.publishers, { node: BRIDGE_NODE }) });
  }

  private unadvertise(name: string): void {
    this.advertised.get(name)?.leave();
    this.advertised.delete(name);
  }

  private publish({ topic, msg }: Request<'publish'>): void {
    const name = resolved(topic);
    this.advertise(name);
    const admit = this.graph.topics.get(name)?.admit;
    const message = admit === undefined ? msg : admit(msg);
    if (message !== undefined && isShallow(message)) {
      this.graph.publish(name, () => message, this.advertised.get(name)?.latch ? BRIDGE_NODE : undefined);
    }
  }

  /** Several subscriptions of a client to one topic give one stream, at the highest rate that any of them asks for. */
  private subscribe(request: Request<'subscribe'>): void {
    const { topic } = request;
    const entry = this.graph.topic(resolved(topic), request.type);
    if (entry === undefined) return;
    const known = this.subscribed.get(topic)?.requests;
    if (known !== undefined) {
      if (known.size < MAX_SUBSCRIPTION_IDS) known.set(request.id, request);
      return;
    }
    const requests = new Map([[request.id, request]]);
    let sentAt = Number.NEGATIVE_INFINITY;
    const take = (envelope: Envelope): void => {
      const wishes = [...requests.values()];
      const period = Math.min(...wishes.map((wish) => wish.throttle_rate)) / 1000;
      if (this.clock.now() - sentAt < period || this.socket.backlog() > MAX_BACKLOG) return;
      sentAt = this.clock.now();
      const cbor = wishes.some((wish) => wish.compression === 'cbor');
      const frame = envelope.frame(cbor, topic);
      if (frame !== undefined) this.socket.send(frame);
    };
    // On ROS 2, a client that joins another's subscription gets just one of the latched messages.
    const joins = this.graph.version === 2 && [...entry.subscribers].some(({ spelling }) => spelling === topic);
    const leave = this.graph.join(resolved(topic), entry.subscribers, { node: BRIDGE_NODE, spelling: topic, take });
    this.subscribed.set(topic, { requests, leave });
    for (const envelope of [...entry.latched.values()].slice(0, joins ? 1 : undefined)) take(envelope);
  }

  private unsubscribe({ topic, id }: Request<'unsubscribe'>): void {
    const subscription = this.subscribed.get(topic);
    subscription?.requests.delete(id);
    if (subscription === undefined || (id !== undefined && subscription.requests.size > 0)) return;
    subscription.leave();
    this.subscribed.delete(topic);
  }

  private callService({ id, service, args }: Request<'call_service'>): void {
    const serve = this.graph.services.get(resolved(service));
    const values = serve?.(z.record(z.string(), z.unknown()).safeParse(args).data ?? {});
    const answer = (values: unknown, result = true): void =>
      this.reply({ op: 'service_response', service, values, result, id });
    if (values instanceof Promise) void values.then(answer);
    else answer(values ?? `Service ${service} does not exist`, values !== undefined);
  }

  private sendGoal({ id, action, action_type: type, args, feedback }: Request<'send_action_goal'>): void {
    const server = this.graph.actions.get(resolved(action));
    // rosbridge waits for ever for a server that is not there, and for the result of a goal that was rejected.
    if (server === undefined || server.type !== shortType(type)) return;
    let ended = false;
    const cancel = server.start(args ?? {}, {
      feedback: (values) => {
        if (feedback) this.reply({ op: 'action_feedback', action, values, id });
      },
      end: (end, values) => {
        ended = true;
        this.goals.delete(id);
        const status = statusCode(end, 2);
        if (status !== undefined) this.reply({ op: 'action_result', action, values, status, result: true, id });
      },
    });
    if (cancel === undefined) {
      this.reply({ op: 'action_result', action, values: `the goal is no ${type}`, status: 0, result: false, id });
    } else if (!ended) this.goals.set(id, cancel);
  }

  private reply(frame: object): void {
    if (this.socket.backlog() > 4 * MAX_BACKLOG) void this.socket.close();
    else this.socket.send(JSON.stringify(frame));
  }
}

/** rosbridge reads JSON as Python does, so a bare NaN or Infinity is a number. */
export function parsePythonJson(text: string): unknown {
  const mark = '\0number ';
  const revive = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && value.startsWith(mark) ? Number(value.slice(mark.length)) : value;
  try {
    if (!/NaN|Infinity/.test(text)) return JSON.parse(text);
    const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g;
    const quoted = text.replace(tokens, (token) => (token.startsWith('"') ? token : JSON.stringify(mark + token)));
    return JSON.parse(quoted, revive);
  } catch {
    return undefined;
  }
}

/** No ROS message nests deeply, and the encoders recurse. */
function isShallow(value: unknown, depth = 32): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}
