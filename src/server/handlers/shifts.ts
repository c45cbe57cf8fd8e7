import { type PickList, parsePickList } from '../../../adapters/files/pick-list.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { count, printable } from '../../../adapters/text.ts';
import { checkOrders, type Orders } from '../../runtime/orders/orders.ts';
import type { ShiftOptions } from '../../runtime/orders/shift.ts';
import { loggedOrders, unfinishedShifts } from '../../runtime/orders/unfinished.ts';
import { openIn, verifiedIn } from '../../state/ledger.ts';
import { BOUNDS, type Job, type Remark, type ShiftView } from '../contract.ts';
import { Refused } from '../refused.ts';
import { type Page, permittedPick, queueShift } from '../shift-job.ts';
import { atMost, type Call, type Handlers, requestOf } from './handler.ts';
import { cancelled, followed, jobNamed, listed } from './work.ts';

type Upload = Call<'checkList'> | Call<'startShift'>;
type Start = Call<'startShift'> | Call<'resumeShift'>;
type Checked = { list: PickList; orders: Orders } | { list?: PickList; problems: string[] };

const listInHand = atMost(BOUNDS.listsAtOnce, 'checks of a pick list');
const picksIn = ({ lines }: PickList): number => lines.reduce((sum, { quantity }) => sum + quantity, 0);
const nameOf = ({ query }: Upload): string => query.name ?? 'pick list';

/** The reader's advice names the command's options, which a client of the API does not have. */
const withoutOptions = (message: string): string => message.replace(/ \(--[a-z-]+(?: \w+=(?:HEADING)?)?\)/g, '');

function remarkOf(call: Upload, text: string): Remark {
  const prefix = `${printable(nameOf(call))}: `;
  const message = withoutOptions(text.startsWith(prefix) ? text.slice(prefix.length) : text);
  const [, line, rest] = /^line (\d+): (.*)$/s.exec(message) ?? [];
  return rest === undefined ? { message } : { line: Number(line), message: rest };
}

function checked(call: Upload): Promise<Checked> {
  const { hub, identity, query, body } = call;
  const given = {
    carton: query.cartonColumn,
    sku: query.skuColumn,
    bay: query.bayColumn,
    quantity: query.quantityColumn,
  };
  const columns = Object.fromEntries(Object.entries(given).filter(([, heading]) => heading !== undefined));
  const partial = query.partial === 'true';
  return listInHand(hub, async () => {
    let list: PickList | undefined;
    try {
      list = await parsePickList(body, { name: nameOf(call), columns, bay: query.bay, sheet: query.sheet, partial });
      // A shift's picks are stored and read back in one piece, which a stop would have to wait for.
      if (picksIn(list) > BOUNDS.listPicks)
        throw new InputError(`${list.name}: asks for more than ${count(BOUNDS.listPicks, 'carton')}. Split it.`);
      const options = { partial, newShift: query.newShift === 'true' };
      return { list, orders: await checkOrders(hub.workers, list, identity, options) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { list, problems: error.message.split('\n') };
    }
  });
}

async function uploaded(call: Call<'startShift'>): Promise<Orders> {
  const outcome = await checked(call);
  if ('problems' in outcome) throw new Refused('invalid', withoutOptions(outcome.problems.join('\n')), 'body');
  return outcome.orders;
}

function asNotFound(error: unknown): never {
  throw error instanceof InputError ? new Refused('not-found', error.message, 'params.seq') : error;
}

/** Every shift is queued here, whether its orders come from a file or from the log. */
async function submitted(call: Start, read: () => Promise<Orders>, retry: boolean): Promise<Job> {
  const { hub, session, mark } = call;
  const { halts } = hub;
  const orders = await read();

  // Reading a list takes a while, and whatever ended the other work meanwhile was meant for this too.
  if (session.ended.aborted) throw new Refused('unauthorized', 'The token was revoked.');
  if (hub.halts !== halts) throw new Refused('conflict', 'The robot was stopped or reset while the list was read.');
  if (hub.queues().some(({ active }) => active.some(({ kind }) => kind === 'shift')))
    throw new Refused('conflict', 'A shift is being worked already. Wait for its end, or cancel it.');
  const options = (id: string): ShiftOptions => ({ retry, request: requestOf(mark, id), waitForRoom: true });
  return queueShift(hub, hub, session, orders, options, call.params?.seq).job;
}

function withProgress(
  { hub, station, identity }: Pick<Upload, 'hub' | 'station' | 'identity'>,
  job: Job,
  page: Page,
): ShiftView {
  const run = hub.shifts.get(job.id);
  if (!run) return job;
  const progress = run.progress(job.seq, page);
  const view = station.view(identity);
  const results = progress.results.map((result) => permittedPick(result, view, run.author === identity.name));
  const collectable = progress.collectable.filter((id) => view.shows(id));
  return { ...job, progress: { ...progress, halted: view.redact(progress.halted), collectable, results } };
}

async function started(call: Start, read: () => Promise<Orders>, retry = false): Promise<ShiftView> {
  const { hub, identity, mark } = call;
  const job = await hub.retries.once(mark, () => submitted(call, read, retry));
  return withProgress(call, hub.job(identity, job), {});
}

export const shiftHandlers = {
  async checkList(call) {
    const outcome = await checked(call);
    const { lines = [], warnings = [] } = outcome.list ?? {};
    const orders = 'orders' in outcome ? outcome.orders : undefined;
    const earlier = orders?.resumes && call.hub.journal.ledger.get(orders.resumes.shift);
    return {
      ok: orders !== undefined,
      problems: 'problems' in outcome ? outcome.problems.map((text) => remarkOf(call, text)) : [],
      warnings: (orders?.warnings ?? warnings).map((text) => remarkOf(call, text)),
      lines: lines.length,
      picks: outcome.list ? picksIn(outcome.list) : 0,
      preview: orders?.picks.slice(0, BOUNDS.picksPreviewed) ?? [],
      resumes: earlier && { shift: earlier.record.seq, verified: verifiedIn(earlier), open: openIn(earlier).length },
    };
  },
  startShift: (call) => started(call, () => uploaded(call), call.query.retry === 'true'),
  resumeShift: (call) =>
    started(call, () => loggedOrders(call.station.bridge, call.params.seq).catch(asNotFound), call.body?.retry),
  async listShifts(call) {
    const { station, identity } = call;
    const unfinished = (await unfinishedShifts(station.bridge)).slice(0, BOUNDS.jobsListed);
    return { ...listed(call, 'shift'), unfinished: station.view(identity).redact(unfinished) };
  },
  getShift: async (call) => withProgress(call, await followed(call, jobNamed(call, 'shift')), call.query),
  cancelShift: async (call) => withProgress(call, await cancelled(call, 'shift'), {}),
} satisfies Partial<Handlers>;
