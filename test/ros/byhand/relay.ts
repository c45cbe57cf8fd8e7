import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP relay on loopback in front of a ws:// rosbridge, which can cut its connections or hold their bytes back. */
export class Relay {
  sockets = new Set();
  /** While stalled, the deliveries that wait, in order. */
  backlog;

  static async open(url) {
    const relay = new Relay();
    const target = new URL(url);
    relay.server = createServer((near) => {
      const far = connect(Number(target.port), target.hostname);
      relay.carry(near, far);
      relay.carry(far, near);
    }).listen(0, '127.0.0.1');
    await once(relay.server, 'listening');
    relay.url = `ws://127.0.0.1:${relay.server.address().port}`;
    return relay;
  }

  carry(from, to) {
    const pass = (deliver) => (this.backlog ? this.backlog.push(deliver) : deliver());
    this.sockets.add(from.setNoDelay());
    from.on('data', (bytes) => pass(() => to.write(bytes)));
    from.on('error', () => {});
    from.on('close', () => {
      this.sockets.delete(from);
      pass(() => to.end());
    });
  }

  cut() {
    for (const socket of this.sockets) socket.destroy();
  }

  stall() {
    this.backlog = [];
  }

  thaw() {
    const backlog = this.backlog ?? [];
    this.backlog = undefined;
    for (const deliver of backlog) deliver();
  }

  close() {
    this.cut();
    this.server.close();
  }
}
