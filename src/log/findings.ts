import { truncated } from '../../adapters/text.ts';
export interface Finding {
  code: string;
  /** The first record concerned, or null where no single one can be named. */
  seq: number | null;
  message: string;
  /** For a grounding finding: the stage of the loop at which it broke. */
  stage?: string;
}

/** All that a collection holds, as plain data. */
export interface Contents {
  kept: Finding[];
  counts: Map<string, number>;
  notes: string[];
  noteCount: number;
}

const MAX_FINDINGS_PER_CODE = 100;
const MAX_NOTES = 100;
const MAX_MESSAGE_LENGTH = 1000;

const clipped = (text: string): string => truncated(text, MAX_MESSAGE_LENGTH);

/** Collects findings and notes in bounded memory, and counts what it leaves out. */
export class Findings {
  private readonly kept: Finding[] = [];
  private readonly counts = new Map<string, number>();
  private readonly keptNotes: string[] = [];
  private noteCount = 0;

  get any(): boolean {
    return this.kept.length > 0;
  }

  anyOf(family: string): boolean {
    return this.kept.some(({ code }) => code.startsWith(`${family}.`));
  }

  add(code: string, seq: number | null, message: string, stage?: string): void {
    const count = (this.counts.get(code) ?? 0) + 1;
    this.counts.set(code, count);
    if (count <= MAX_FINDINGS_PER_CODE)
      this.kept.push({ code, seq, message: clipped(message), ...(stage && { stage }) });
  }

  note(text: string): void {
    if (++this.noteCount <= MAX_NOTES) this.keptNotes.push(clipped(text));
  }

  contents(): Contents {
    return { kept: this.kept, counts: this.counts, notes: this.keptNotes, noteCount: this.noteCount };
  }

  /** Takes in what another thread found. */
  absorb({ kept, counts, notes, noteCount }: Contents): void {
    const before = new Map(this.counts);
    for (const { code, seq, message, stage } of kept) this.add(code, seq, message, stage);
    for (const [code, count] of counts) this.counts.set(code, (before.get(code) ?? 0) + count);
    for (const text of notes) this.note(text);
    this.noteCount += noteCount - notes.length;
  }

  /** In the order of the log, so the first names the first bad record. Damage comes before what follows from it. */
  list(): Finding[] {
    const place = ({ seq }: Finding): number => seq ?? Number.MAX_SAFE_INTEGER;
    const rank = ({ code }: Finding): number => Number(!code.startsWith('integrity.'));
    return this.kept.toSorted((a, b) => place(a) - place(b) || rank(a) - rank(b));
  }

  /** How many there were of each code, with those that are not listed. */
  tally(): Record<string, number> {
    return Object.fromEntries([...this.counts].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  notes(): string[] {
    const notes = [...this.keptNotes];
    if (this.noteCount > MAX_NOTES) notes.push(`${this.noteCount - MAX_NOTES} more notes are not listed.`);
    for (const [code, count] of this.counts) {
      const more = count - MAX_FINDINGS_PER_CODE;
      if (more > 0) notes.push(`${more} more findings of ${code} are not listed.`);
    }
    return notes;
  }
}

export function recordRange(first: number, last: number): string {
  return first === last ? `record ${first}` : `records ${first} to ${last}`;
}
