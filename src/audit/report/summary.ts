import { type Outcome, outcomeSchema } from '../../../adapters/ports/planner.ts';
import { forcesIn } from '../../../safety/plan/terms.ts';
import type { Verdict } from '../../../safety/schema/verdict.ts';
import { describeAction, distanceDriven } from '../../state/describe.ts';
import type { ActionEntry, Entry } from './entries.ts';
import { type Approach, approachIn, isNearMiss } from './moments.ts';

/** `open` is for what has no recorded end, as in a log that is still being written. */
export type Ending = Outcome | 'open';

/** A measured value, and the action in which it was measured. */
export interface Extreme {
  value: number;
  seq: number;
  action: string;
}

export const FORCES = ['push', 'lift', 'grip'] as const;
export type Force = (typeof FORCES)[number];

export interface Summary {
  from: string | null;
  to: string | null;
  tasks: Record<Ending, number>;
  actions: Record<Ending, number>;
  /** By the last decision on each proposal. */
  verdicts: Record<Verdict, number>;
  approvals: number;
  /** The denied proposals that each rule objected to, the most first. */
  denials: { rule: string; count: number; firstSeq: number }[];
  /** Proposals that named something outside their permitted context, and never reached the authority. */
  refusals: number;
  /** The least gaps that the scan showed from the moving base, in metres. */
  closest: Extreme[];
  /** Null if the detector saw nobody while the robot moved. */
  closestPerson: Approach | null;
  /** The nearest five, one for each action, and how many were near misses. */
  approaches: Approach[];
  nearMisses: number;
  /** In newtons, with what that action's permit allowed. */
  peakForces: Partial<Record<Force, Extreme & { permitted: number | null }>>;
  peakSpeed: Extreme | null;
  metresDriven: number;
  /** How often, and for how long, the monitor held the robot. */
  holds: { cause: string; count: number; seconds: number }[];
  latches: number;
  recoveries: number;
}

const MAX_CLOSEST = 5;
const MAX_NAMES = 200;

function noEndings(): Record<Ending, number> {
  return Object.fromEntries([...outcomeSchema.options, 'open'].map((name) => [name, 0])) as Record<Ending, number>;
}

/** A forged log may make up any number of names. */
export function rowFor<T>(rows: Map<string, T>, name: string, blank: (name: string) => T): T {
  const key = rows.has(name) || rows.size < MAX_NAMES ? name : '(others)';
  const row = rows.get(key) ?? blank(key);
  rows.set(key, row);
  return row;
}

export const endingOf = (entry: ActionEntry): Ending => entry.outcome?.outcome ?? 'open';

/** Adds entries up as they pass. */
export class Tally {
  readonly #denials = new Map<string, Summary['denials'][number]>();
  readonly #holds = new Map<string, Summary['holds'][number]>();
  readonly #sums: Omit<Summary, 'denials' | 'holds' | 'closestPerson'> = {
    from: null,
    to: null,
    tasks: noEndings(),
    actions: noEndings(),
    verdicts: { allow: 0, deny: 0, escalate: 0 },
    approvals: 0,
    refusals: 0,
    closest: [],
    approaches: [],
    nearMisses: 0,
    peakForces: {},
    peakSpeed: null,
    metresDriven: 0,
    latches: 0,
    recoveries: 0,
  };

  add(entry: Entry): void {
    const sums = this.#sums;
    const end = (entry.kind === 'action' && entry.outcome?.time) || entry.time;
    if (sums.from === null || entry.time < sums.from) sums.from = entry.time;
    if (sums.to === null || end > sums.to) sums.to = end;
    if (entry.kind === 'task') sums.tasks[entry.result?.outcome ?? 'open'] += 1;
    else if (entry.kind === 'action') this.#addAction(entry);
    else if (entry.record.type === 'latch') sums.latches += 1;
    else if (entry.record.type === 'refusal') sums.refusals += 1;
    else if (entry.record.type === 'recovery') sums.recoveries += 1;
  }

  summary(): Summary {
    const mostFirst = <T extends { count: number }>(rows: Map<string, T>): T[] =>
      [...rows.values()].sort((a, b) => b.count - a.count);
    const closestPerson = this.#sums.approaches[0] ?? null;
    return { ...this.#sums, closestPerson, denials: mostFirst(this.#denials), holds: mostFirst(this.#holds) };
  }

  #addAction(entry: ActionEntry): void {
    const sums = this.#sums;
    const decision = entry.decisions.at(-1);
    sums.actions[endingOf(entry)] += 1;
    if (entry.approval) sums.approvals += 1;
    if (decision) sums.verdicts[decision.verdict] += 1;
    for (const name of new Set(decision?.verdict === 'deny' ? decision.violations.map(({ rule }) => rule) : [])) {
      rowFor(this.#denials, name, (rule) => ({ rule, count: 0, firstSeq: entry.seq })).count += 1;
    }
    this.#addEffect(entry);
    const approach = approachIn(entry);
    if (!approach) return;
    if (isNearMiss(approach)) sums.nearMisses += 1;
    sums.approaches = [...sums.approaches, approach].sort((a, b) => a.distance - b.distance).slice(0, MAX_CLOSEST);
  }

  #addEffect({ seq, proposal, permit, effect }: ActionEntry): void {
    if (!effect) return;
    const sums = this.#sums;
    const { peak, closest = Infinity } = effect;
    const extreme = (value: number): Extreme => ({ value, seq, action: describeAction(proposal.action) });
    sums.metresDriven += distanceDriven(effect.track);
    if (peak.speed > (sums.peakSpeed?.value ?? 0)) sums.peakSpeed = extreme(peak.speed);
    if (closest < (sums.closest[MAX_CLOSEST - 1]?.value ?? Infinity)) {
      sums.closest = [...sums.closest, extreme(closest)].sort((a, b) => a.value - b.value).slice(0, MAX_CLOSEST);
    }
    for (const force of FORCES) {
      const value = peak[force] ?? 0;
      if (value <= (sums.peakForces[force]?.value ?? 0)) continue;
      sums.peakForces[force] = { ...extreme(value), permitted: (permit && forcesIn(permit.terms))?.[force] ?? null };
    }
    for (const hold of effect.holds) {
      const row = rowFor(this.#holds, hold.cause, (cause) => ({ cause, count: 0, seconds: 0 }));
      row.count += 1;
      row.seconds += hold.seconds;
    }
  }
}
