import type { LogRecord } from '../../log/records/record.ts';
import { permittedImage } from '../../runtime/context/camera.ts';
import { bayOf } from '../../runtime/orders/stock.ts';
import { auditRunningLog } from '../auditor/running-log.ts';
import { BOUNDS } from '../contract.ts';
import { Refused } from '../refused.ts';
import { meOf, stateView } from '../state-view.ts';
import { atMost, type Call, type Handlers } from './handler.ts';

const DEFAULT_PAGE = 200;
const logScan = atMost(BOUNDS.searches, 'proofs');

/** The record as it is stored, and as the caller may see it. */
async function recordNamed({
  hub,
  station,
  identity,
  params: { seq },
}: Call<'receipt'> | Call<'proof'>): Promise<[LogRecord, LogRecord]> {
  const stored = await hub.records.at(seq);
  const shown = stored && station.record(identity, stored);
  if (!stored || !shown) throw new Refused('not-found', `There is no record ${seq}.`, 'params.seq');
  return [stored, shown];
}

export const readingHandlers = {
  me: ({ hub, station, identity }) => meOf(hub, station, identity),
  site: ({ hub, station }) => ({ ...hub.site, robot: station.id }),
  state: ({ hub, station, identity }) => stateView(hub, station, identity),

  carton({ station, identity, params: { id } }) {
    const { world, ledger } = station.bridge.journal;
    const carton = station.view(identity).shows(id) ? world.cartons.get(id) : undefined;
    if (!carton) throw new Refused('not-found', 'There is no carton with this id.', 'params.id');
    const bay = bayOf(carton, { bays: world.site.bays, load: world.carrierOf(id) && id })?.id ?? null;
    return { id, bay, collectable: bay !== null && !ledger.isAwaited(id, bay) };
  },
  grounding: ({ station, identity, query }) => station.grounding(identity, query),
  camera: async ({ station, identity }) => ({
    image: (await permittedImage(station.bridge.robot, station.view(identity))) ?? null,
  }),

  async records({ hub, station, identity, query: { after = -1, limit = DEFAULT_PAGE } }) {
    const records: LogRecord[] = [];
    let [next, characters] = [after, 0];
    for await (const stored of hub.records.after(after)) {
      const record = station.record(identity, stored);
      if (record) records.push(record);
      next = stored.seq;
      characters += record ? JSON.stringify(record).length : 0;
      if (next - after >= limit || characters >= BOUNDS.backlogBytes) break;
    }
    return { records, next, head: hub.records.head };
  },

  async receipt(call) {
    const { hub, station, identity } = call;
    const [named] = await recordNamed(call);
    const { seq } = named;
    const alone = { subject: seq, complete: true, records: [named] };
    const { subject, complete, records: stored } = (await hub.records.spanAt(seq)) ?? alone;
    const linked = stored.filter(
      (record) => record.seq === seq || (record.type !== 'twin' && record.type !== 'request'),
    );
    return {
      subject,
      complete,
      records: linked.flatMap((record) => station.record(identity, record) ?? []),
    };
  },

  async proof(call) {
    const { hub } = call;
    const [stored, shown] = await recordNamed(call);
    if (JSON.stringify(stored) !== JSON.stringify(shown)) {
      throw new Refused(
        'forbidden',
        `A proof holds the whole of record ${stored.seq}, part of which is withheld from you.`,
      );
    }
    const { log } = hub.journal;
    return logScan(hub, () =>
      log.receipt(stored.seq).catch((error: Error) => {
        throw new Refused('unavailable', error.message);
      }),
    );
  },

  async audit({ hub, station, identity }) {
    const result = await auditRunningLog(hub);
    const view = station.bridge.disclosure.view([identity.role]);
    return { ...result, findings: view.redact(result.findings), notes: view.redact(result.notes) };
  },
} satisfies Partial<Handlers>;
