import type { RawData, WebSocket } from 'ws';
import type { Carton } from '../../../safety/schema/site.ts';
import { remembered } from '../../../safety/space/remembered.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { objectionToDriving } from '../access.ts';
import { BOUNDS, CLOSE, commandSchema, type QueryOf, type StreamEvent } from '../contract.ts';
import { parseJson } from '../http/body.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import { asRefused, parsed, unexpected } from '../refused.ts';
import { meOf } from '../state-view.ts';
import type { Station } from '../station.ts';
import { Driver } from './driver.ts';

const RECORDS_AT_FIRST = 200;
/** A frame or a state behind more than this would be old when it arrived. */
const FRESH_BYTES = 64 * 1024;
const CLOSING_PATIENCE_MS = 1000;

const BULKY = new Set<LogRecord['type']>(['twin', 'grant', 'incident']);
const AS_TEXT = { binary: false };

/** All who may see the whole of a record get the same object, so it is encoded once. */
const recordEvent = remembered((record: LogRecord) =>
  Buffer.from(JSON.stringify({ type: 'record', record } satisfies StreamEvent)),
);

/** One client of the stream. Its backlog is its place in the log, so a slow one costs no memory and holds up nothing. */
export class Viewer {
  readonly session: Session;
  readonly wantsFrames: boolean;
  readonly wantsChanges: boolean;
  /** Those of the last state, if it wants only their changes. */
  cartons: readonly Carton[] | undefined;
  readonly closed: Promise<void>;
  /** Of the last state that it was sent. */
  revision = -1;
  readonly #socket: WebSocket;
  readonly station: Station;
  readonly #hub: Hub;
  readonly #driver: Driver;
  readonly #wantsOwn: boolean;
  #sent: number;
  #isLive = false;
  #pumping: Promise<void> | undefined;
  #hasAnswered = true;

  constructor(socket: WebSocket, hub: Hub, station: Station, session: Session, query: QueryOf<'stream'>) {
    const { after, frames, cartons, records } = query;
    this.#wantsOwn = records === 'own';
    const { head, identity: log } = hub.records;
    this.session = session;
    this.wantsFrames = frames !== 'off';
    this.wantsChanges = cartons === 'changes';
    this.#socket = socket;
    this.station = station;
    this.#hub = hub;
    this.#driver = new Driver(station, session.identity, (status) => this.#reply(status));
    this.#sent = Math.min(head, after ?? Math.max(-1, head - RECORDS_AT_FIRST));

    const signOut = (): void => this.close(CLOSE.revoked, 'the token was revoked');
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        this.#driver.release("the driver's connection ended");
        session.ended.removeEventListener('abort', signOut);
        resolve();
      });
    });
    socket.on('message', (data) => this.#obey(data));
    socket.on('pong', () => {
      this.#hasAnswered = true;
    });
    session.ended.addEventListener('abort', signOut);
    if (session.ended.aborted) signOut();
    this.#reply({ type: 'hello', me: meOf(hub, station, session.identity), log, head });
  }

  get isKeepingUp(): boolean {
    return this.#socket.bufferedAmount <= FRESH_BYTES;
  }

  get #isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  send(text: string): void {
    if (this.#isOpen) this.#socket.send(text);
  }

  /** One text message, whose parts need not be copied together. */
  sendInParts(parts: readonly Buffer[]): void {
    if (!this.#isOpen) return;
    for (const part of parts) this.#socket.send(part, { binary: false, fin: part === parts.at(-1) });
  }

  /** Sends the records that it lacks. */
  catchUp(): Promise<void> {
    this.#pumping ??= this.#pump()
      .catch(() => this.#socket.terminate())
      .finally(() => {
        this.#pumping = undefined;
      });
    return this.#pumping;
  }

  /** Drops a client that has not answered since the last call. It can resume where it was. */
  checkPulse(): void {
    if (!this.#hasAnswered) this.#socket.terminate();
    else if (this.#isOpen) this.#socket.ping();
    this.#hasAnswered = false;
  }

  close(code: number, reason: string): void {
    this.#driver.release(reason);
    this.#socket.close(code, reason);
    const timer = setTimeout(() => this.#socket.terminate(), CLOSING_PATIENCE_MS);
    void this.closed.then(() => clearTimeout(timer));
  }

  async #pump(): Promise<void> {
    for await (const stored of this.#hub.records.after(this.#sent)) {
      if (!this.#isOpen) return;
      this.#sent = stored.seq;
      if (this.#wantsOwn && (stored.robot !== this.station.id || BULKY.has(stored.type))) continue;
      const record = this.station.record(this.session.identity, stored);
      if (!record) continue;
      const text = recordEvent(record);
      if (this.#socket.bufferedAmount + text.length <= BOUNDS.backlogBytes) this.#socket.send(text, AS_TEXT);
      else await new Promise((resolve) => this.#socket.send(text, AS_TEXT, resolve));
    }
    if (!this.#isLive) this.send(JSON.stringify({ type: 'live', seq: this.#sent } satisfies StreamEvent));
    this.#isLive = true;
  }

  #reply(event: StreamEvent): void {
    if (this.#socket.bufferedAmount <= BOUNDS.backlogBytes) this.send(JSON.stringify(event));
  }

  #obey(data: RawData): void {
    if (!this.#isOpen) return;
    const { identity } = this.session;
    try {
      const command = parsed('message', commandSchema, parseJson(data.toString(), 'message'));
      if (command.type === 'stop') void this.#hub.emergencyStop(identity);
      else if (command.type === 'ping') this.#reply({ type: 'pong', sent: command.sent, time: Date.now() });
      else if (command.type === 'release') this.#driver.release();
      else {
        const objection = objectionToDriving(identity, this.station.bridge);
        if (objection) throw objection;
        const { speed, turnRate, view } = command;
        const late = view === undefined ? undefined : this.#hub.stamps.objectionTo(view, 'message.view');
        if (late) this.#reply({ type: 'drive', status: 'refused', reason: late.message, violations: [] });
        else this.#driver.drive({ speed, turnRate });
      }
    } catch (error) {
      this.#reply({ type: 'problem', ...(asRefused(error) ?? unexpected(error)).problem });
    }
  }
}
