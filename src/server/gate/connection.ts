import { z } from 'zod';
import { systemClock } from '../../../adapters/ros/clock.ts';
import { BridgeClient, MAX_BACKLOG, parsePythonJson, resolved } from '../../../adapters/ros/sim/client.ts';
import { shortType } from '../../../adapters/ros/wire/dialect.ts';
import type { Frame, Socket, SocketEvents } from '../../../adapters/ros/wire/socket.ts';
import { Allowances } from '../allowances.ts';
import { BOUNDS } from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import type { Station } from '../station.ts';
import { Client, type Ruling } from './client.ts';
import { Goals } from './goals.ts';
import { Picture } from './picture.ts';
import { type GateSetting, NAVIGATION } from './setting.ts';
import { Upstream } from './upstream.ts';
import { Velocities } from './velocities.ts';

const READINGS_MS = 50;
/** A denial that is repeated within this time gets no receipt of its own. */
const SAME_DENIAL_MS = 2000;
/** The calls of rosapi that only read, and show nothing but names and types. */
const READING =
  /^\/rosapi\/(topics|topic_type|topics_for_type|publishers|subscribers|nodes|node_details|services|service_(type|node|request_details|response_details)|message_details|interfaces|action_servers|get_time|get_ros_version)$/;

const name = z.string().max(500);
const requestSchema = z.looseObject({
  op: name,
  id: z.union([name, z.number()]).optional(),
  topic: name.optional(),
  service: name.optional(),
  action: name.optional(),
  action_type: name.optional(),
});
type Request = z.infer<typeof requestSchema>;

const rate = z.number().default(0);
const none = z.literal(0).optional();
const plainTwist = z.object({
  linear: z.object({ x: rate, y: none, z: none }).prefault({}),
  angular: z.object({ x: none, y: none, z: rate }).prefault({}),
});
const twistSchema = z.union([z.object({ twist: plainTwist }).transform(({ twist }) => twist), plainTwist.strict()]);

/** rosbridge's side of one connection to the gate. Whatever it does not know to be safe, it denies. */
export class Connection implements SocketEvents {
  readonly #client: Client;
  readonly #setting: GateSetting;
  readonly #socket: Socket;
  readonly #velocities: Velocities;
  readonly #goals: Goals;
  readonly #picture: Picture;
  readonly #local: BridgeClient;
  readonly #upstream: Upstream | undefined;
  readonly #frames = new Allowances(2 * BOUNDS.gateFramesPerSecond, BOUNDS.gateFramesPerSecond);
  readonly #subscribed = new Set<string>();
  readonly #timer: NodeJS.Timeout;
  #isClosed = false;
  #denied = { command: '', at: 0 };

  constructor(hub: Hub, station: Station, session: Session, setting: GateSetting, socket: Socket) {
    this.#client = new Client(hub, station, session, (ruling) => this.#tell(ruling));
    this.#setting = setting;
    this.#socket = socket;
    this.#velocities = new Velocities(this.#client);
    this.#goals = new Goals(this.#client, setting.version, setting.profile.frames.map);
    this.#picture = new Picture(this.#client, this.#goals, setting);
    this.#local = new BridgeClient(this.#picture.graph, socket, systemClock);
    this.#upstream = setting.dial && new Upstream(setting.dial, socket);
    this.#timer = setInterval(() => this.#subscribed.size > 0 && this.#picture.update(), READINGS_MS);
  }

  frame(frame: Frame): void {
    if (this.#isClosed) return;
    this.#frames.charge('', 1);
    if (this.#frames.secondsToWait('') > 0) {
      this.#status(`more than ${BOUNDS.gateFramesPerSecond} frames a second were sent`);
      this.closed();
      void this.#socket.close();
      return;
    }
    const request = requestSchema.safeParse(parsePythonJson(String(frame))).data;
    if (request) this.#take(request, frame);
    else this.#status('the frame is no rosbridge request in JSON');
  }

  closed(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#velocities.cease();
    this.#goals.cancel('its client has gone');
    this.#local.closed();
    this.#upstream?.close();
  }

  #take(request: Request, frame: Frame): void {
    const { op, topic, service, action } = request;
    const subject = resolved((op === 'call_service' ? service : op.endsWith('_goal') ? action : topic) ?? '');
    const route = this.#routeOf(request, subject);
    if (route === 'velocity' && op === 'publish') this.#steer(request);
    else if (route === 'local') this.#local.frame(frame);
    else if (route === 'robot')
      this.#upstream
        ?.send(request)
        .catch((error: Error) => this.#refuse(request, `the robot did not answer: ${error.message}`));
    else if (route === 'denied') this.#deny(request, subject);
  }

  #routeOf(
    { op, action_type: type = '' }: Request,
    subject: string,
  ): 'velocity' | 'local' | 'robot' | 'denied' | 'none' {
    const { graph, open } = this.#picture;
    const { station, identity } = this.#client;
    const { profile, version } = this.#setting;
    const isHarmless = identity.role === 'planner' && station.bridge.site.policy.harmless?.includes(subject);
    const passed = this.#upstream ? 'robot' : 'local';
    // Nothing can be taken out of the robot's own messages.
    const mayReadRobot = this.#upstream !== undefined && station.view(identity).isWhole;
    switch (op) {
      case 'subscribe':
        if (!this.#subscribed.has(subject) && this.#subscribed.size >= BOUNDS.gateSubscriptions) return 'denied';
        this.#subscribed.add(subject);
        return mayReadRobot && !graph.topics.has(subject) ? 'robot' : 'local';
      case 'unsubscribe':
        this.#subscribed.delete(subject);
        return mayReadRobot && !graph.topics.has(subject) ? 'robot' : 'local';
      case 'advertise':
      case 'unadvertise':
      case 'publish':
        if (subject === profile.base.command) return 'velocity';
        if (open.has(subject)) return 'local';
        return isHarmless ? passed : op === 'unadvertise' ? 'none' : 'denied';
      case 'call_service':
        if (open.has(subject) || subject === '/rosapi/get_param' || subject === '/rosapi/action_servers')
          return 'local';
        if (READING.test(subject)) return mayReadRobot && subject !== '/rosapi/get_ros_version' ? 'robot' : 'local';
        return isHarmless ? passed : 'denied';
      case 'send_action_goal':
        return version === 2 && subject === NAVIGATION[2].action && shortType(type) === NAVIGATION[2].type
          ? 'local'
          : 'denied';
      case 'cancel_action_goal':
        return 'local';
      case 'set_level':
      case 'auth':
        return 'none';
      default:
        return 'denied';
    }
  }

  #steer(request: Request): void {
    const twist = twistSchema.safeParse(request.msg ?? {}).data;
    if (twist) this.#velocities.take({ speed: twist.linear.x, turnRate: twist.angular.z });
    else {
      this.#velocities.cease();
      this.#deny(
        request,
        this.#setting.profile.base.command,
        'it takes finite numbers in linear.x and angular.z, and no others',
      );
    }
  }

  /** The authority has no such action, so its denial of one is the receipt. */
  #deny(request: Request, subject: string, why?: string): void {
    const command = `${request.op} ${subject}`;
    const isCrowded = request.op === 'subscribe' && `at most ${BOUNDS.gateSubscriptions} topics may be subscribed to`;
    const reason =
      why ?? (isCrowded || 'the gate takes only velocities and navigation goals, and what the site names as harmless');
    this.#refuse(request, `${command}: ${reason}`);
    const now = performance.now();
    if (isCrowded || (this.#denied.command === command && now - this.#denied.at < SAME_DENIAL_MS)) return;
    this.#denied = { command, at: now };
    void this.#client
      .carryOut('submitAction', { action: { type: request.op, name: subject }, why: `at the gate: ${reason}` })
      .then(({ receipt }) => this.#publish({ command, outcome: 'refused', reason, receipt }));
  }

  /** In the form that the sender waits for. */
  #refuse({ op, id, service, action }: Request, message: string): void {
    const values = `pickbridge denied ${message}`;
    if (op === 'call_service') this.#send({ op: 'service_response', id, service, values, result: false });
    else if (op === 'send_action_goal')
      this.#send({ op: 'action_result', id, action, values, status: 6, result: false });
    else this.#status(`denied ${message}`, id);
  }

  #tell(ruling: Ruling): void {
    if (ruling.outcome !== 'verified') this.#status(`${ruling.outcome} ${ruling.command}: ${ruling.reason}`);
    this.#publish(ruling);
  }

  #publish(ruling: Ruling): void {
    this.#picture.publishVerdict(() => ({ data: JSON.stringify(ruling) }));
  }

  #status(message: string, id?: Request['id']): void {
    this.#send({ op: 'status', level: 'error', id, msg: `pickbridge: ${message}` });
  }

  #send(frame: object): void {
    if (this.#socket.backlog() <= MAX_BACKLOG) this.#socket.send(JSON.stringify(frame));
  }
}
