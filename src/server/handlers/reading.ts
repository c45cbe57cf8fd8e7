import { makeReceipt } from '../../log/receipt.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { permittedImage } from '../../runtime/context/camera.ts';
import { BOUNDS } from '../contract.ts';
import { auditRunningLog } from '../live-audit.ts';
import type { Span } from '../record-store.ts';
import { Refused } from '../refused.ts';
import type { Station } from '../station.ts';
import { atMost, type Call, type Handlers } from './handler.ts';

const DEFAULT_PAGE = 200;
const logScan = atMost(BOUNDS.searches, 'proofs');

async function between({ records }: Station, first: number, last: number = records.head): Promise<LogRecord[]> {
  const found: LogRecord[] = [];
  for await (const record of records.after(first - 1)) {
    if (record.seq <= last) found.push(record);
    if (record.seq >= last) break;
  }
  return found;
}

/** The record as it is stored, and as the caller may see it. */
async function recordNamed({
  station,
  identity,
  params: { seq },
}: Call<'receipt'> | Call<'proof'>): Promise<[LogRecord, LogRecord]> {
  const [stored] = await between(station, seq, seq);
  const shown = stored && station.record(identity, stored);
  if (!stored || !shown) throw new Refused('not-found', `There is no record ${seq}.`, 'params.seq');
  return [stored, shown];
}

async function signAll({ bridge }: Station): Promise<void> {
  await bridge.journal.log.checkpoint().catch((error: Error) => {
    throw new Refused('unavailable', error.message);
  });
}

export const readingHandlers = {
  me: ({ station, identity }) => station.me(identity),
  site: ({ station }) => station.site,
  state: ({ station, identity }) => station.state(identity),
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
    const [, { seq }] = await recordNamed(call);
    const [step, task] = [station.records.stepAt(seq), station.records.taskAt(seq)];
    const { subject, first, last, observation }: Span = step ?? task ?? { subject: seq, first: seq, last: seq };
    const stored: LogRecord[] = [];
    for (const earlier of [step && task?.subject, observation]) {
      if (earlier !== undefined) stored.push(...(await between(station, earlier, earlier)));
    }
    stored.push(...(await between(station, first, last)));
    const linked = stored.filter(
      (record) => record.seq === seq || (record.type !== 'twin' && record.type !== 'request'),
    );
    return {
      subject,
      complete: last !== undefined,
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
    return logScan(station, async () => {
      await signAll(station);
      return makeReceipt(station.bridge.logDir, stored.seq);
    });
  },

  async audit({ station, identity }) {
    const result = await auditRunningLog(station);
    const view = station.bridge.disclosure.view([identity.role]);
    return { ...result, findings: view.redact(result.findings), notes: view.redact(result.notes) };
  },
} satisfies Partial<Handlers>;
