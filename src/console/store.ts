// What the server has told this page, and what the person has chosen on it.
import { computed, signal } from '@preact/signals';
import type { LogRecord } from '../log/records/record.ts';
import {
  type DriveStatus,
  type Frame,
  type Me,
  type Operation,
  type SiteView,
  type StateView,
  siteOfView,
} from '../server/contract.ts';
import { type ForceSample, withSample } from './model/forces.ts';
import { type Step, timelineOf } from './model/timeline.ts';

const STALE_AFTER_MS = 1500;
const CLOCK_MS = 250;
const RECORDS_KEPT = 1500;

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

export function may(operation: Operation | 'drive'): boolean {
  return me.value?.may.includes(operation) ?? false;
}

export const clock = signal(performance.now());
const lastFrameAt = signal(performance.now());
setInterval(() => {
  clock.value = performance.now();
}, CLOCK_MS);

export const silentSeconds = computed(() => Math.max(0, Math.floor((clock.value - lastFrameAt.value) / 1000)));
/** Whether the server has gone quiet. The robot's own readings may be stale too: see `frame.stale`. */
export const isStale = computed(() => !connected.value || clock.value - lastFrameAt.value > STALE_AFTER_MS);

export type Sheet =
  { kind: 'receipt'; seq: number } | { kind: 'audit'; run: number } | { kind: 'help' | 'learned' | 'shift' };
export type Tab = 'move' | 'drive' | 'twin';

export const sheet = signal<Sheet>();
/** Whether the site editor stands in place of the live map. A sheet that is opened comes before it. */
export const isDrawing = signal(false);
export const tab = signal<Tab>('move');
export const notice = signal<string>();
export const stopFault = signal<string>();
export const chosenCarton = signal<string>();
export const isDropping = signal(false);
/** The proposal of the denial that has just come in, until it is dismissed or another step begins. */
export const freshDenial = signal<number>();

/** The step that the map draws: the one whose receipt is open, or else the latest while it matters. */
export const shownStep = computed((): Step | undefined => {
  const { steps, latest } = timeline.value;
  const opened = sheet.value?.kind === 'receipt' ? steps.get(sheet.value.seq) : undefined;
  if (opened) return opened;
  if (latest?.decision?.verdict === 'deny') return latest.proposal.seq === freshDenial.value ? latest : undefined;
  return latest?.outcome ? undefined : latest;
});

export function takeState(next: StateView): void {
  state.value = next;
  view.value = next.view;
}

export function takeFrame(next: Frame): void {
  view.value = next.view;
  frame.value = next;
  forceSamples.value = withSample(forceSamples.value, next);
  lastFrameAt.value = performance.now();
}

export function takeRecord(record: LogRecord): void {
  if (record.type === 'grant' || (site.peek()?.fleet && record.robot !== me.peek()?.robot)) return;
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

export function openReceipt(seq: number): void {
  sheet.value = { kind: 'receipt', seq };
}
