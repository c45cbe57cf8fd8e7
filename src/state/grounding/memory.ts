import type { Memory } from '../../../adapters/ports/beliefs.ts';
import { type Entries, refill } from '../saved.ts';

/** An event that speaks for a claim about a subject. A subject has one claim at a time. */
export interface Support extends Pick<Memory, 'subject' | 'claim' | 'text' | 'importance'> {
  record: number;
}

/** One event this important, or this many lesser ones, make a memory. */
const CONSOLIDATION = { importance: 0.8, count: 3 } as const;
const MAX = { memories: 2000, traces: 500 } as const;

export interface SavedMemories {
  held: Entries<Memory>;
  traces: Entries<Memory>;
}

/** What important or repeated events have left behind. It is rebuilt from the log, like all else that is believed. */
export class Memories {
  readonly #held = new Map<string, Memory>();
  /** Claims with too little behind them so far. */
  readonly #traces = new Map<string, Memory>();

  about(subject: string): Memory | undefined {
    return this.#held.get(subject);
  }

  /** A claim other than the one held retires that, and takes its place at once. */
  support({ record, ...event }: Support): void {
    const { subject, claim } = event;
    const held = this.#held.get(subject);
    const earlier = held ?? this.#traces.get(subject);
    const same = earlier?.claim === claim ? earlier : undefined;
    const count = (same?.count ?? 0) + 1;
    const importance = Math.max(event.importance, same?.importance ?? 0);
    const replaces = held && (same ? held.replaces : held.text);
    const since = held && same ? held.since : record;
    const memory = { ...event, importance, count, since, latest: record, ...(replaces && { replaces }) };
    this.forget(subject);
    if (held || importance >= CONSOLIDATION.importance || count >= CONSOLIDATION.count) {
      keep(this.#held, memory, MAX.memories);
    } else {
      keep(this.#traces, memory, MAX.traces);
    }
  }

  /** As `support`, for a claim that is worth remembering only where it overturns another. */
  contradict(event: Support): void {
    const held = this.#held.get(event.subject);
    if (held && held.claim !== event.claim) this.support(event);
    else this.#traces.delete(event.subject);
  }

  /** For a subject that no longer exists. */
  forget(subject: string): void {
    this.#held.delete(subject);
    this.#traces.delete(subject);
  }

  /** One that overturned a memory ranks first, until a newer memory is made; then come the most important. */
  ranked(): Memory[] {
    const all = [...this.#held.values()];
    const newest = all.reduce((most, { since }) => Math.max(most, since), 0);
    const rank = ({ replaces, since, importance }: Memory): number => (replaces && since === newest ? 2 : importance);
    return all.sort((a, b) => rank(b) - rank(a) || b.latest - a.latest);
  }

  save(): SavedMemories {
    return { held: [...this.#held], traces: [...this.#traces] };
  }

  resume(saved: SavedMemories): void {
    refill(this.#held, saved.held);
    refill(this.#traces, saved.traces);
  }
}

/** Past the bound, the one that has gone longest without support is dropped. */
function keep(store: Map<string, Memory>, memory: Memory, most: number): void {
  store.set(memory.subject, memory);
  if (store.size > most) store.delete(store.keys().next().value as string);
}
