import { MAX_BACKLOG } from '../../../adapters/ros/sim/client.ts';
import type { Dial, Socket } from '../../../adapters/ros/wire/socket.ts';

const DIAL_MS = 5000;

/** One client's own line to the robot's rosbridge, for what the gate lets through. It is dialled on first use. */
export class Upstream {
  readonly #dial: Dial;
  readonly #client: Socket;
  #socket: Promise<Socket> | undefined;

  constructor(dial: Dial, client: Socket) {
    this.#dial = dial;
    this.#client = client;
  }

  /** Rejects if the robot cannot be reached. */
  async send(request: object): Promise<void> {
    const client = this.#client;
    const frame = (bytes: string | Uint8Array): unknown => client.backlog() > MAX_BACKLOG || client.send(bytes);
    const forget = (): void => {
      this.#socket = undefined;
    };
    this.#socket ??= this.#dial({ frame, closed: forget }, AbortSignal.timeout(DIAL_MS));
    this.#socket.catch(forget);
    const socket = await this.#socket;
    if (socket.backlog() <= MAX_BACKLOG) socket.send(JSON.stringify(request));
  }

  close(): void {
    this.#socket?.then((socket) => socket.close()).catch(() => {});
  }
}
