import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import type { RecordOf } from '../../log/records/record.ts';
import { BOUNDS, CLOSE, FRAME_EVERY_MS, type Frame, type QueryOf, type StreamEvent } from '../contract.ts';
import type { Session } from '../identity/sessions.ts';
import type { Metrics } from '../metrics.ts';
import { Refused } from '../refused.ts';
import type { Station } from '../station.ts';
import { frameOf, permittedFrame } from './frame.ts';
import { Viewer } from './viewer.ts';

const PULSE_MS = 15_000;
/** The state also changes without a record, as when a dropped obstacle's time is up. */
const STATE_AT_LEAST_MS = 2000;
const LAST_RECORDS_MS = 500;

function remembered<K>(made: Map<K, string>, key: K, make: () => StreamEvent): string {
  const text = made.get(key) ?? JSON.stringify(make());
  made.set(key, text);
  return text;
}

/** Serves every viewer ten times a second, from a timer of its own: the loop never calls into a socket. */
export class Streams {
  readonly #station: Station;
  readonly #metrics: Metrics;
  readonly #viewers = new Set<Viewer>();
  readonly #timers: NodeJS.Timeout[];
  #permit: RecordOf<'permit'> | undefined;
  #isServing = false;

  constructor(station: Station, metrics: Metrics) {
    this.#station = station;
    this.#metrics = metrics;
    metrics.gauge('streams', 'Open streams', () => this.#viewers.size);
    station.bridge.listen((record) => {
      if (record.type === 'permit') this.#permit = record;
      else if (record.type === 'effect' || record.type === 'outcome') this.#permit = undefined;
    });
    const checkPulses = (): void => {
      for (const viewer of this.#viewers) viewer.checkPulse();
    };
    this.#timers = [
      setInterval(() => void this.#serveAll(), FRAME_EVERY_MS),
      setInterval(() => station.changed(), STATE_AT_LEAST_MS),
      setInterval(checkPulses, PULSE_MS),
    ];
  }

  requireRoom(session: Session): void {
    const own = [...this.#viewers].filter((viewer) => viewer.session === session).length;
    if (this.#viewers.size < BOUNDS.streams && own < BOUNDS.streamsPerToken) return;
    throw new Refused(
      'busy',
      `At most ${BOUNDS.streams} streams may be open, ${BOUNDS.streamsPerToken} with one token.`,
    );
  }

  accept(socket: WebSocket, session: Session, query: QueryOf<'stream'>): void {
    const viewer = new Viewer(socket, this.#station, session, query);
    this.#viewers.add(viewer);
    void viewer.closed.then(() => this.#viewers.delete(viewer));
    this.#round()(viewer);
    void viewer.catchUp();
  }

  /** Lets those that keep up have the last records first. */
  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    const viewers = [...this.#viewers];
    const serve = this.#round();
    for (const viewer of viewers) serve(viewer);
    await Promise.race([
      Promise.all(viewers.map((viewer) => viewer.catchUp())),
      sleep(LAST_RECORDS_MS, undefined, { ref: false }),
    ]);
    for (const viewer of viewers) viewer.close(CLOSE.shuttingDown, 'the server is shutting down');
    await Promise.all(viewers.map(({ closed }) => closed));
  }

  async #serveAll(): Promise<void> {
    if (this.#isServing) return;
    this.#isServing = true;
    const serve = this.#round();
    try {
      for (const viewer of this.#viewers) {
        serve(viewer);
        void viewer.catchUp();
        // A stop that has come in meanwhile gets its turn between any two viewers.
        await breathe();
      }
    } catch (error) {
      process.emitWarning(`pickbridge could not serve its streams: ${String(error)}`);
    }
    this.#isServing = false;
  }

  /** What is sent in one round is made once for all who may see the same. */
  #round(): (viewer: Viewer) => void {
    const station = this.#station;
    const { revision } = station;
    const texts = new Map<object, string>();
    let frame: Frame | undefined;
    return (viewer) => {
      const { session } = viewer;
      if (!viewer.isKeepingUp) {
        if (viewer.wantsFrames) this.#metrics.droppedFrames.inc();
        return;
      }
      if (viewer.revision !== revision) {
        viewer.revision = revision;
        viewer.send(remembered(texts, session, () => ({ type: 'state', state: station.state(session.identity) })));
      }
      if (!viewer.wantsFrames) return;
      const view = station.view(session.identity);
      frame ??= frameOf(station.bridge, this.#permit, station.stamps.now());
      const whole = frame;
      viewer.send(remembered(texts, view, () => ({ type: 'frame', frame: permittedFrame(whole, view) })));
    };
  }
}
