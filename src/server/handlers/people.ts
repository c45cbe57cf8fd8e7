import { InputError } from '../../../adapters/input-error.ts';
import { didYouMean, printable } from '../../../adapters/text.ts';
import type { BodyOf, LogRecord } from '../../log/records/record.ts';
import type { TwinControls } from '../../runtime/twin/controls.ts';
import { reasonOf } from '../../state/latches.ts';
import { BOUNDS, type TwinView } from '../contract.ts';
import { blaming, Refused } from '../refused.ts';
import { approvalsFor, robotView } from '../state-view.ts';
import type { Station } from '../station.ts';
import { atMost, type Call, type Handlers, requestOf } from './handler.ts';

type Edit = (options: { request: BodyOf<'request'> | undefined }) => unknown;
type Caller = Pick<Call<'reset'>, 'hub' | 'station' | 'identity' | 'mark'>;

const reportInLine = atMost(BOUNDS.queue, 'reports');

/** Does an edit once for its key, and gives the seq of the record that it wrote. */
function recorded(
  { hub, mark }: Caller,
  isIts: (record: LogRecord) => boolean,
  field: string,
  edit: Edit,
): Promise<{ seq: number | null }> {
  return hub.retries.once(mark, async () => {
    const { journal } = hub;
    let seq: number | null = null;
    const unlisten = journal.listenToAll((record) => {
      // Someone else's may follow while this one waits for the disk.
      if (isIts(record)) seq ??= record.seq;
    });
    try {
      await blaming(field, () => edit({ request: requestOf(mark) }));
    } catch (error) {
      throw journal.log.fault ? new Refused('unavailable', journal.log.fault.message) : error;
    } finally {
      unlisten();
    }
    return { seq };
  });
}

/** The loop's own error would suggest names from the whole inventory. */
function requireShown({ station, identity }: Caller, id: string): void {
  const { disclosure, journal } = station.bridge;
  const shown = disclosure
    .view([identity.role])
    .cartons([...journal.world.cartons.values()])
    .map((carton) => carton.id);
  if (!shown.includes(id)) throw new InputError(`There is no carton "${printable(id)}".${didYouMean(id, shown)}`);
}

function reported(
  call: Call<'collect'> | Call<'reconcile'>,
  type: 'collected' | 'reconcile',
  edit: (options: Parameters<Edit>[0]) => Promise<void>,
): Promise<{ seq: number | null }> {
  const { id } = call.params;
  const isIts = (record: LogRecord): boolean => record.type === type && record.carton === id;
  return recorded(call, isIts, 'params.id', (options) => {
    requireShown(call, id);
    return reportInLine(call.hub, () => edit(options));
  });
}

function told<O extends 'reportTelemetry' | 'promise' | 'restore'>(
  call: Call<O>,
  type: LogRecord['type'],
  edit: (options: Parameters<Edit>[0]) => Promise<void>,
): Promise<{ seq: number | null }> {
  const isIts = (record: LogRecord): boolean => record.type === type;
  return recorded(call, isIts, 'body', (options) => reportInLine(call.hub, () => edit(options)));
}

function requirePending({
  hub,
  identity,
  params: { seq },
}: Call<'approve'> | Call<'decline'>): Station['bridge']['approvals'] {
  const station = hub.openTo(identity).find(({ bridge }) => bridge.approvals.pending?.proposal === seq);
  if (station) return station.bridge.approvals;
  throw new Refused('not-found', `Proposal ${seq} does not wait for an approval. It may have expired.`, 'params.seq');
}

const twinOf = ({ bridge }: Station): TwinControls => bridge.twin as TwinControls;

/** What people do: stop, reset, approve, report what they know, and work the twin. */
export const peopleHandlers = {
  async stop({ hub, station, named, identity, body }) {
    const durable = await (named ?? hub).emergencyStop(identity, body?.reason);
    const reason = reasonOf(station.bridge.latches()) ?? 'emergency stop';
    return { latch: station.view(identity).redact(reason), durable };
  },
  reset: (call) =>
    recorded(
      call,
      ({ type }) => type === 'reset',
      'body',
      (options) =>
        (call.named?.bridge ?? call.hub.workers).reset(call.identity, { ...options, latches: call.body?.latches }),
    ),

  listRobots: ({ hub, identity }) => ({ robots: hub.stations.map((each) => robotView(hub, each, identity)) }),

  setService(call) {
    const { hub, params, body, identity } = call;
    const { fleet } = hub;
    if (!fleet) throw new Refused('conflict', 'This server runs one robot. Only those of a fleet go out of service.');
    const edit: Edit = (options) => fleet.setInService(params.id, body.inService, identity, options);
    return recorded(call, ({ type }) => type === 'service', 'params.id', edit);
  },

  listApprovals: ({ hub, identity }) => ({ approvals: approvalsFor(hub, identity) }),

  approve(call) {
    requirePending(call).approve(call.identity, call.body);
    return { proposal: call.params.seq };
  },
  decline(call) {
    requirePending(call).decline(call.identity);
    return { proposal: call.params.seq };
  },

  stock(call) {
    const { station, identity } = call;
    const { twin: truth, ...carton } = call.body;
    const isIts = (record: LogRecord): boolean => record.type === 'stocked' && record.carton.id === carton.id;
    if (truth && !station.bridge.twin) throw new Refused('invalid', 'body.twin: this is not the twin.', 'body.twin');
    return recorded(call, isIts, 'body.id', (options) =>
      reportInLine(call.hub, () => station.bridge.stock(carton, identity, truth, options)),
    );
  },
  collect: (call) =>
    reported(call, 'collected', (options) => call.station.bridge.collect(call.params.id, call.identity, options)),
  reconcile(call) {
    const correction = { ...call.body, carton: call.params.id, pose: call.body.pose ?? undefined };
    return reported(call, 'reconcile', (options) => call.station.bridge.reconcile(correction, call.identity, options));
  },

  reportTelemetry: (call) =>
    told(call, 'telemetry', (options) => call.station.bridge.report(call.body, call.identity, options)),
  promise: (call) => told(call, 'promise', (options) => call.station.bridge.promise(call.body, call.identity, options)),
  restore: (call) => told(call, 'restore', (options) => call.station.bridge.restore(call.body, call.identity, options)),

  twin: ({ station, identity }) => station.twin(identity) as TwinView,
  setTwin({ hub, station, identity, body: { paused, pace, fault } }) {
    const twin = twinOf(station);
    if (fault !== undefined) twin.switchFault(fault, identity);
    if (pace !== undefined) twin.tempo.pace = pace;
    if (paused !== undefined) twin.tempo.paused = paused;
    hub.changed();
    return station.twin(identity) as TwinView;
  },
  beginAnew({ hub: { beginAnew }, identity }) {
    if (!beginAnew)
      throw new Refused('conflict', 'This server was given its log. To begin anew, start it with another.');
    // The answer leaves first.
    setImmediate(beginAnew, identity.name);
    return {};
  },
  twinEvent(call) {
    const { station, identity, body: event } = call;
    const fields: Partial<Record<typeof event.type, string>> = {
      bolt: 'body.carton',
      move: 'body.carton',
      drop: 'body.polygon',
      veer: 'body.turnRate',
    };
    return recorded(
      call,
      ({ type }) => type === 'twinControl',
      fields[event.type] ?? 'body',
      ({ request }) => {
        if ('carton' in event) requireShown(call, event.carton);
        twinOf(station).happen(event, identity, request);
      },
    );
  },
} satisfies Partial<Handlers>;
