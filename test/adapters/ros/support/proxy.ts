import { decode, encode } from 'cbor2';

const parse = (frame) => (typeof frame === 'string' ? JSON.parse(frame) : decode(frame));

/** One direction of one connection. As in TCP, frames keep their order and the close comes last. */
class Pipe {
  queue = [];
  /** While set, nothing leaves this pipe. */
  blocked = false;

  constructor(proxy, direction) {
    this.proxy = proxy;
    this.direction = direction;
  }

  push(deliver, message) {
    const delay = this.proxy.delay[this.direction];
    this.queue.push({ deliver, message, due: this.proxy.clock.now() + delay });
    this.proxy.clock.after(delay, () => this.flush());
  }

  flush() {
    const { proxy, queue } = this;
    while (!this.blocked && !proxy.stalled.has(this.direction) && queue[0]?.due <= proxy.clock.now()) {
      const { deliver, message } = queue.shift();
      proxy.onDelivery?.(message, this);
      deliver();
    }
  }
}

/**
 * An in-memory network between the bridge and a robot, which cuts, stalls, delays and rewrites.
 * `up` is toward the robot, and `down` toward the bridge.
 */
export class FaultProxy {
  connections = new Set();
  stalled = new Set();
  delay = { up: 0.001, down: 0.001 };
  /** Each may change a message in place, or return false to drop it or a string to send instead. */
  rewrite = {};
  refusing = false;
  /** Every message that the bridge has sent, with the time and the socket. */
  sent = [];

  constructor(clock, robot) {
    this.clock = clock;
    this.robot = robot;
  }

  dial = async (events) => {
    if (this.refusing) throw new Error('the connection was refused');
    const connection = { up: new Pipe(this, 'up'), down: new Pipe(this, 'down'), open: true, events };
    connection.up.connection = connection;
    connection.down.connection = connection;
    const sender = (direction, receive) => (frame) => {
      if (!connection.open) return;
      const rule = this.rewrite[direction];
      const message = direction === 'up' || rule || this.onDelivery ? parse(frame) : undefined;
      if (direction === 'up') this.sent.push({ ...parse(frame), at: this.clock.now(), connection });
      const verdict = rule?.(message, connection);
      if (verdict === false) return;
      const changed = rule && (typeof frame === 'string' ? JSON.stringify(message) : encode(message));
      connection[direction].push(() => receive(typeof verdict === 'string' ? verdict : changed || frame), message);
    };
    const close = async () => {
      connection.open = false;
      connection.up.push(() => {
        this.connections.delete(connection);
        connection.server.closed();
      });
    };
    connection.server = this.robot.accept({ send: sender('down', events.frame), backlog: () => 0, close });
    this.connections.add(connection);
    return { send: sender('up', (frame) => connection.server.frame(frame)), backlog: () => 0, close };
  };

  /** Whatever is on its way is lost. */
  cut() {
    for (const connection of this.connections) {
      connection.open = false;
      connection.up.queue.length = 0;
      connection.down.queue.length = 0;
      connection.server.closed();
      connection.events.closed('the connection closed');
    }
    this.connections.clear();
  }

  stall(...directions) {
    this.stalled = new Set(directions.length > 0 ? directions : ['up', 'down']);
  }

  /** Delivers the backlog. */
  thaw() {
    this.stalled.clear();
    for (const { up, down } of [...this.connections]) for (const pipe of [up, down]) pipe.flush();
  }

  /** Hands a raw frame to the socket that has subscribed to odometry. */
  inject(frame) {
    this.sent.findLast(({ op, topic }) => op === 'subscribe' && topic === '/odom').connection.events.frame(frame);
  }

  /** As rosbridge before 2.2: while a goal or a service call runs, no later frame of its socket is read. */
  blockBehindRequests() {
    this.onDelivery = (message, pipe) => {
      if (['send_action_goal', 'call_service'].includes(message?.op)) pipe.blocked = true;
      if (!['action_result', 'service_response'].includes(message?.op)) return;
      pipe.connection.up.blocked = false;
      pipe.connection.up.flush();
    };
  }
}
