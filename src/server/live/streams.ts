import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import type { RecordOf } from '../../log/records/record.ts';
import {
  BOUNDS,
  CLOSE,
  FRAME_EVERY_MS,
  type Frame,
  type QueryOf,
  type StateView,
  type StreamEvent,
} from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import type { Metrics } from '../metrics.ts';
import { Refused } from '../refused.ts';
import { stateView } from '../state-view.ts';
import type { Station } from '../station.ts';
import { fleetIn, frameOf, permittedFrame } from './frame.ts';
import { changesEvent, encodeAhead, stateEvent } from './state-event.ts';
import { Viewer } from './viewer.ts';

const PULSE_MS = 15_000;
/** The state also changes without a record, as when a dropped obstacle's time is up. */
const STATE_AT_LEAST_MS = 2000;
const LAST_RECORDS_MS = 500;
/** Writing more at once would keep a stop waiting. On a site this large, viewers get their states in turns. */
const STATE_BYTES_A_ROUND = 4 << 20;

/** What has been made in one round for those who watch one robot. */
interface Made {
  texts: Map<object, string>;
  states: Map<Session, StateView>;
  events: Map<StateView, Buffer[]>;
  frame?: Frame;
}

function remembered<K, V>(made: Map<K, V>, key: K, make: () => V): V {
  const value = made.get(key) ?? make();
  made.set(key, value);
  return value;
}

/** Serves every viewer ten times a second, from a timer of its own: the loop never calls into a socket. */
export class Streams {
  readonly #hub: Hub;
  readonly #metrics: Metrics;
  readonly #viewers = new Set<Viewer>();
  readonly #timers: NodeJS.Timeout[];
  /** By robot, the one that is being carried out. */
  readonly #permits = new Map<string, RecordOf<'permit'>>();
  #isServing = false;

  constructor(hub: Hub, metrics: Metrics) {
    this.#hub = hub;
    this.#metrics = metrics;
    metrics.gauge('streams', 'Open streams', () => this.#viewers.size);
    hub.journal.listenToAll((record) => {
      if (record.type === 'permit') this.#permits.set(record.robot, record);
      else if (record.type === 'effect' || record.type === 'outcome') this.#permits.delete(record.robot);
    });
    const checkPulses = (): void => {
      for (const viewer of this.#viewers) viewer.checkPulse();
    };
    this.#timers = [
      setInterval(() => void this.#serveAll(), FRAME_EVERY_MS),
      setInterval(() => hub.changed(), STATE_AT_LEAST_MS),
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

  accept(socket: WebSocket, station: Station, session: Session, query: QueryOf<'stream'>): void {
    const viewer = new Viewer(socket, this.#hub, station, session, query);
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
    const hub = this.#hub;
    const serve = this.#round(STATE_BYTES_A_ROUND);
    try {
      for (const viewer of [...this.#viewers].sort((a, b) => a.revision - b.revision)) {
        if (viewer.revision !== hub.revision && !viewer.cartons)
          await encodeAhead(viewer.station.cartons(viewer.session.identity));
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
  #round(stateBytes = Infinity): (viewer: Viewer) => void {
    const hub = this.#hub;
    const { revision } = hub;
    const made = new Map<Station, Made>();
    let room = stateBytes;
    let fleet: Frame['fleet'];
    return (viewer) => {
      const { session, station } = viewer;
      const own = remembered(made, station, (): Made => ({ texts: new Map(), states: new Map(), events: new Map() }));
      if (!viewer.isKeepingUp) {
        if (viewer.wantsFrames) this.#metrics.droppedFrames.inc();
        return;
      }
      if (viewer.revision < revision && room > 0) {
        viewer.revision = revision;
        const state = remembered(own.states, session, () => stateView(hub, station, session.identity));
        const { cartons } = viewer;
        const parts = cartons ? changesEvent(state, cartons) : remembered(own.events, state, () => stateEvent(state));
        if (viewer.wantsChanges) viewer.cartons = state.cartons;
        for (const part of parts) room -= part.length;
        viewer.sendInParts(parts);
      }
      if (!viewer.wantsFrames) return;
      const view = station.view(session.identity);
      fleet ??= hub.fleet && fleetIn(hub.fleet);
      own.frame ??= { ...frameOf(station.bridge, this.#permits.get(station.id), hub.stamps.now()), fleet };
      const whole = own.frame;
      const event = (): StreamEvent => ({ type: 'frame', frame: permittedFrame(whole, view) });
      viewer.send(remembered(own.texts, view, () => JSON.stringify(event())));
    };
  }
}
