// What the server has told this page, and what the person has chosen on it.
import { computed, type ReadonlySignal, signal } from '@preact/signals';
import type { Carton } from '../../safety/schema/site.ts';
import type { LogRecord } from '../log/records/record.ts';
import {
  type CartonChanges,
  type DriveStatus,
  type Frame,
  type Me,
  type Operation,
  type SiteView,
  type StateView,
  siteOfView,
} from '../server/contract.ts';
import { alertsOf } from './model/alerts.ts';
import { type ForceSample, withSample } from './model/forces.ts';
import { Stock } from './model/stock.ts';
import { type Step, timelineOf } from './model/timeline.ts';

const STALE_AFTER_MS = 1500;
const CLOCK_MS = 250;
const RECORDS_KEPT = 1500;
const NOTICE_MS = 20_000;

export type Access =
  { kind: 'connecting' | 'unreachable' | 'no-token' | 'refused' | 'granted' } | { kind: 'forbidden'; why: string };

export const access = signal<Access>({ kind: 'connecting' });
export const connected = signal(false);
export const me = signal<Me>();
export const siteView = signal<SiteView>();
export const state = signal<StateView>();
/** The stamp of the latest state or frame, which is what a command is given on. */
export const view = signal<string>();
export const frame = signal<Frame>();
export const forceSamples = signal<readonly ForceSample[]>([]);
export const records = signal<readonly LogRecord[]>([]);
export const driveStatus = signal<DriveStatus>();

/** In a fleet, the robot that the page shows and drives. The address keeps it over a reload. */
export const chosenRobot = signal(new URLSearchParams(location.search).get('robot') ?? undefined);
/** Whether an intent goes to that robot, and not to whichever suits it best. */
export const isForChosen = signal(false);

export const site = computed(() => siteView.value && siteOfView(siteView.value));
export const robot = computed(() => siteView.value?.robots.find(({ id }) => id === siteView.value?.robot));
export const timeline = computed(() => timelineOf(records.value));

/** Most of a state is as it was, and what reads only one part need not be drawn again. */
export function partOfState<K extends keyof StateView>(key: K): ReadonlySignal<StateView[K] | undefined> {
  return computed(() => state.value?.[key]);
}

const NONE: readonly Carton[] = [];
export const cartons = computed(() => state.value?.cartons ?? NONE);
export const alerts = computed(() =>
  state.value ? alertsOf(state.value, site.value?.policy.approval.roles ?? []) : [],
);

export function may(operation: Operation | 'drive'): boolean {
  return me.value?.may.includes(operation) ?? false;
}

const clock = signal(performance.now());
/** When the latest frame was made, which may be long before it came. */
const lastFrameAt = signal(performance.now());
setInterval(() => {
  clock.value = performance.now();
}, CLOCK_MS);

export const silentSeconds = computed(() => Math.max(0, Math.floor((clock.value - lastFrameAt.value) / 1000)));
/** Whether the latest frame is old. The robot's own readings may be stale too: see `frame.stale`. */
export const isStale = computed(() => !connected.value || clock.value - lastFrameAt.value > STALE_AFTER_MS);

export type Sheet =
  | { kind: 'receipt'; seq: number }
  | { kind: 'audit'; run: number }
  | { kind: 'help' | 'learned' | 'shift' | 'history' };
export type Tab = 'move' | 'drive' | 'twin';

export const sheet = signal<Sheet>();
/** Whether the site editor stands in place of the live map. A sheet that is opened comes before it. */
export const isDrawing = signal(false);
export const tab = signal<Tab>('move');
export const notice = signal<string>();
export const chosenCarton = signal<string>();
/** While a person says where the chosen carton is: what they have typed or clicked. */
export const correctedPlace = signal<string>();
export const isDropping = signal(false);
/** The proposal of the denial that has just come in, until it is dismissed or another step begins. */
export const freshDenial = signal<number>();

/** A moment of an earlier step, for as long as its receipt is open. */
export const replayed = signal<{ step: Step; seconds: number }>();

/** The step that the map draws: the one whose receipt is open, or else the latest while it matters. */
export const shownStep = computed((): Step | undefined => {
  const { steps, latest } = timeline.value;
  const opened = sheet.value?.kind === 'receipt' && (replayed.value?.step ?? steps.get(sheet.value.seq));
  if (opened) return opened;
  if (latest?.decision?.verdict === 'deny') return latest.proposal.seq === freshDenial.value ? latest : undefined;
  return latest?.outcome ? undefined : latest;
});

const stock = new Stock();

/** A part that has not changed stays the same object. */
export function takeState({ cartons: all, ...next }: StateView, changes?: CartonChanges): void {
  const last = state.peek();
  const parts = Object.entries(next).map(([key, part]) => {
    const before = last?.[key as keyof StateView];
    return [key, JSON.stringify(before) === JSON.stringify(part) ? before : part];
  });
  state.value = {
    ...Object.fromEntries(parts),
    cartons: changes ? stock.change(changes, performance.now()) : stock.replace(all),
  };
  view.value = next.view;
}

export function takeFrame(next: Frame, madeAt: number): void {
  view.value = next.view;
  frame.value = next;
  forceSamples.value = withSample(forceSamples.value, next);
  lastFrameAt.value = madeAt;
}

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** Says what did not work, for a while. */
export function tell(text: string | undefined): void {
  notice.value = text;
  clearTimeout(noticeTimer);
  if (text !== undefined) noticeTimer = setTimeout(() => tell(undefined), NOTICE_MS);
}

export function chooseCarton(id: string | undefined, isCorrecting = false): void {
  chosenCarton.value = id;
  correctedPlace.value = isCorrecting ? '' : undefined;
  isDropping.value = false;
}

export function takeRecord(record: LogRecord): void {
  records.value = [...records.value.slice(1 - RECORDS_KEPT), record];
  if (connected.value && record.type === 'decision' && record.verdict === 'deny') freshDenial.value = record.proposal;
}

export function forgetLog(): void {
  records.value = [];
  forceSamples.value = [];
  sheet.value = undefined;
  freshDenial.value = undefined;
}

export function openLearned(): void {
  sheet.value = { kind: 'learned' };
}

export function openShift(): void {
  sheet.value = { kind: 'shift' };
}

export function openHistory(): void {
  sheet.value = { kind: 'history' };
}

export function openReceipt(seq: number): void {
  sheet.value = { kind: 'receipt', seq };
}
