import { once } from 'node:events';
import { type PickList, readPickList } from '../../adapters/files/pick-list.ts';
import type { ColumnMap } from '../../adapters/files/pick-list-columns.ts';
import { InputError } from '../../adapters/input-error.ts';
import { count } from '../../adapters/text.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { OrderedPick } from '../log/records/shift.ts';
import { inSlices } from '../planning/built-in/slices.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { Fleet } from '../runtime/fleet/fleet.ts';
import { checkOrders, type Orders } from '../runtime/orders/orders.ts';
import { type Resolved, resolveLines } from '../runtime/orders/resolve.ts';
import type { PickResult, ShiftEvent, ShiftResult, Tally } from '../runtime/orders/results.ts';
import { runShift, type ShiftOptions } from '../runtime/orders/shift.ts';
import { ACTIVITIES, type TimeSpent } from '../runtime/orders/time-sheet.ts';
import { figure } from '../state/describe.ts';
import { narrate } from './narrate.ts';
import { note } from './output.ts';
import type { Job, Report, Setting } from './run-job.ts';

export interface OrderFlags {
  orders?: string;
  column?: ColumnMap;
  bay?: string;
  sheet?: string;
  dryRun?: boolean;
  partial?: boolean;
  fullBay?: 'skip' | 'ask' | 'collect';
  retry?: boolean;
  newShift?: boolean;
  connect?: string[];
}

function describePick({ line, carton, sku, bay }: OrderedPick | PickResult): string {
  const what = carton && sku ? `${carton} (SKU ${sku})` : carton || (sku ? `SKU ${sku}` : 'nothing named');
  return `line ${line}, ${what} to ${bay || 'no bay'}`;
}

function describeResult(result: PickResult): string {
  const passedOver = (result.passedOver ?? []).map(({ carton, reason }) => `; ${carton} was passed over: ${reason}`);
  return `${result.outcome.toUpperCase()} ${describePick(result)}${result.robot ? `, by ${result.robot}` : ''}: ${result.reason}${passedOver.join('')}`;
}

const rateOf = ({ picksPerHour }: Tally): string => `${figure(picksPerHour, 1)} picks per hour`;

function tellProgress(event: ShiftEvent): void {
  if (event.type === 'full') note(`${event.bay} is full.`);
  if (event.type !== 'pick') return;
  const { result, done, tally } = event;
  note(`[${done}/${tally.picks}] ${result.outcome}: ${describePick(result)} (${rateOf(tally)})`);
}

function describeTime(time: TimeSpent): string[] {
  const total = ACTIVITIES.reduce((sum, activity) => sum + time[activity], 0);
  const share = (seconds: number): string => `${Math.round((100 * seconds) / total)}%`;
  const shares = ACTIVITIES.map((activity) => `${activity} ${share(time[activity])}`).join(', ');
  const corners = time.slowed.blindCorner ? ` Blind corners slowed it for ${share(time.slowed.blindCorner)}.` : '';
  const least = `At its top speeds, the same moves take ${figure(time.least / 60, 1)} min.`;
  return total > 0 ? [`Time: ${shares}.${corners} ${least}`] : [];
}

function reportOf({ tasks, ...shift }: ShiftResult, log: string): Report {
  const { picks, outcomes, seconds, halted } = shift;
  const others = Object.entries(outcomes).filter(([outcome, number]) => number > 0 && outcome !== 'verified');
  const rest = others.map(([outcome, number]) => `, ${number} ${outcome}`).join('');
  const open = tasks.filter((task) => task.open).length;
  const lines = [
    ...tasks.map(describeResult),
    ...(halted ? [`Halted: ${halted}.`] : []),
    `Shift: ${outcomes.verified} of ${count(picks, 'pick')} verified${rest}, in ${figure(seconds / 60, 1)} min: ${rateOf(shift)}.`,
    ...describeTime(shift.time),
    ...(open > 0 ? [`To take up the ${open} left open, give the same list with --log ${log}`] : []),
  ];
  return { fields: { tasks, shift }, lines };
}

function dryReport({ picks, warnings }: Resolved): Report {
  const described = picks.map((pick) => `${describePick(pick)}${pick.flaw ? ' (will be refused)' : ''}`);
  const lines = [...described, `${count(picks.length, 'pick')}. Nothing has moved.`];
  return { fields: { picks, warnings }, lines };
}

/** Whether Enter was pressed, rather than the input ended. */
async function enterPressed(signal: AbortSignal): Promise<boolean> {
  const { stdin } = process;
  if (stdin.readableEnded) return false;
  const answered = new AbortController();
  const options = { signal: AbortSignal.any([signal, answered.signal]) };
  const answers = ['data', 'end'].map((event) => once(stdin.resume(), event, options).then(() => event === 'data'));
  try {
    return await Promise.race(answers);
  } catch {
    return false;
  } finally {
    answered.abort();
    stdin.pause();
  }
}

function collector(workers: Bridge | Fleet, identity: Identity, mustAsk: boolean): ShiftOptions['onFullBay'] {
  const bridge = workers instanceof Fleet ? (workers.robots[0] as Bridge) : workers;
  return async (bay, cartons, signal) => {
    if (mustAsk) note(`Take ${cartons.join(', ')} out of ${bay}, stand clear, and press Enter.`);
    if (mustAsk && !(await enterPressed(signal))) return;
    for (const carton of cartons) {
      const refusal = await bridge.collect(carton, identity).catch((error: Error) => error.message);
      note(refusal ? `warning: ${refusal}` : `${carton} was collected from ${bay}.`);
    }
  };
}

function announce({ picks, resumes }: Orders, log: string): void {
  note(
    resumes
      ? `The log has this list already, with ${resumes.verified} of ${count(picks.length, 'pick')} verified. They are not picked again (--new-shift would).`
      : `${count(picks.length, 'pick')}. After a crash, give the same list with --log ${log}`,
  );
}

/** The job for a pick list or, for a dry run that needs no log, its report. */
export async function ordersJob(file: string, flags: OrderFlags, setting: Setting): Promise<Job | Report> {
  const { loaded, identity, planner, isFleet, continuesALog } = setting;
  const { partial, newShift, retry, dryRun, fullBay = 'skip' } = flags;
  if (fullBay === 'collect' && flags.connect !== undefined)
    throw new InputError('--full-bay collect works on the twin only. With a real bay, use --full-bay ask.');
  const list: PickList = await readPickList(file, {
    columns: flags.column,
    bay: flags.bay,
    sheet: flags.sheet,
    partial,
  });
  const checked = continuesALog ? undefined : await inSlices(resolveLines(list, loaded.site, partial));
  const warn = ({ warnings }: Resolved): void => warnings.forEach((warning) => void note(`warning: ${warning}`));
  if (checked && dryRun) {
    warn(checked);
    return dryReport(checked);
  }
  return {
    tell: (record) => (record.type === 'recovery' || record.type === 'latch') && narrate(record, isFleet).map(note),
    async work(bridge, signal) {
      const orders = await checkOrders(bridge, list, identity, { partial, newShift });
      warn(orders);
      if (dryRun) return dryReport(orders);
      announce(orders, bridge.logDir);
      const onFullBay = fullBay === 'skip' ? undefined : collector(bridge, identity, fullBay === 'ask');
      const options = { signal, planner, retry, onFullBay, onProgress: tellProgress };
      return reportOf(await runShift(bridge, orders, identity, options), bridge.logDir);
    },
  };
}
