import type { LogRecord } from '../../log/records/record.ts';
import { permittedImage } from '../../runtime/context/camera.ts';
import { bayOf } from '../../runtime/orders/stock.ts';
import { auditRunningLog } from '../auditor/running-log.ts';
import { BOUNDS } from '../contract.ts';
import { Refused } from '../refused.ts';
import { atMost, type Call, type Handlers } from './handler.ts';

const DEFAULT_PAGE = 200;
const logScan = atMost(BOUNDS.searches, 'proofs');

/** The record as it is stored, and as the caller may see it. */
async function recordNamed({
  station,
  identity,
  params: { seq },
}: Call<'receipt'> | Call<'proof'>): Promise<[LogRecord, LogRecord]> {
  const stored = await station.records.at(seq);
  const shown = stored && station.record(identity, stored);
  if (!stored || !shown) throw new Refused('not-found', `There is no record ${seq}.`, 'params.seq');
  return [stored, shown];
}

export const readingHandlers = {
  me: ({ station, identity }) => station.me(identity),
  site: ({ station }) => station.site,
  state: ({ station, identity }) => station.state(identity),
  carton({ station, identity, params: { id } }) {
    const { world, ledger } = station.bridge.journal;
    const carton = station.view(identity).shows(id) ? world.cartons.get(id) : undefined;
    if (!carton) throw new Refused('not-found', 'There is no carton with this id.', 'params.id');
    const bay = bayOf(carton, { bays: world.site.bays, load: world.load?.id })?.id ?? null;
    return { id, bay, collectable: bay !== null && !ledger.isAwaited(id, bay) };
  },
  grounding: ({ station, identity, query }) => station.grounding(identity, query),
  camera: async ({ station, identity }) => ({
    image: (await permittedImage(station.bridge.robot, station.view(identity))) ?? null,
  }),

  async records({ station, identity, query: { after = -1, limit = DEFAULT_PAGE } }) {
    const records: LogRecord[] = [];
    let [next, characters] = [after, 0];
    for await (const stored of station.records.after(after)) {
      const record = station.record(identity, stored);
      if (record) records.push(record);
      next = stored.seq;
      characters += record ? JSON.stringify(record).length : 0;
      if (next - after >= limit || characters >= BOUNDS.backlogBytes) break;
    }
    return { records, next, head: station.records.head };
  },

  async receipt(call) {
    const { station, identity } = call;
    const [named] = await recordNamed(call);
    const { seq } = named;
    const alone = { subject: seq, complete: true, records: [named] };
    const { subject, complete, records: stored } = (await station.records.spanAt(seq)) ?? alone;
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
    const { station } = call;
    const [stored, shown] = await recordNamed(call);
    if (JSON.stringify(stored) !== JSON.stringify(shown)) {
      throw new Refused(
        'forbidden',
        `A proof holds the whole of record ${stored.seq}, part of which is withheld from you.`,
      );
    }
    const { log } = station.bridge.journal;
    return logScan(station, () =>
      log.receipt(stored.seq).catch((error: Error) => {
        throw new Refused('unavailable', error.message);
      }),
    );
  },

  async audit({ station, identity }) {
    const result = await auditRunningLog(station);
    const view = station.bridge.disclosure.view([identity.role]);
    return { ...result, findings: view.redact(result.findings), notes: view.redact(result.notes) };
  },
} satisfies Partial<Handlers>;
