import type { Check } from '../../../../adapters/ports/planner.ts';
import { holds } from '../../../../adapters/ports/planner.ts';
import { count } from '../../../../adapters/text.ts';
import type { Site } from '../../../../safety/schema/site.ts';
import type { RecordOf } from '../../../log/records/record.ts';
import { clipped } from '../../../state/describe.ts';
import type { Markup } from '../../drawing/markup.ts';
import { type Claim, Claims, type GroundingAudit, type Standing } from '../claims.ts';
import { type ActionEntry, type Entry, recordsOf, type TaskEntry } from '../entries.ts';
import { describeSource, type Line } from '../lines.ts';
import { Scenery } from '../scenery.ts';
import { tell } from '../story.ts';
import { endingOf, rowFor } from '../summary.ts';
import { claimBlock } from './chain.ts';
import { actionBlock, deviation, incidentBlock } from './parts.ts';
import { Reel } from './steps.ts';

export interface Quantity {
  name: string;
  readings: number;
  disagreeing: number;
  worst: Check;
  seq: number;
}

/** So much of each kind is kept, whichever bound is met first. Later trouble has room of its own. */
const MAX = { items: 400, characters: 2_500_000, sources: 10, claimsOpen: 3 } as const;
const TROUBLE = new Set(['latch', 'recovery', 'refusal', 'pickMiss', 'shiftEnd', 'restore']);

class Allowance {
  #items: number = MAX.items;
  #characters: number = MAX.characters;

  get hasRoom(): boolean {
    return this.#items > 0 && this.#characters > 0;
  }

  spend(characters: number): void {
    this.#items -= 1;
    this.#characters -= characters;
  }
}

/** The first of a kind, and after those only what went wrong. */
class Shortlist {
  left = 0;
  readonly #allowances = { first: new Allowance(), trouble: new Allowance(), finding: new Allowance() };

  /** `keep` returns the size of what it kept. */
  offer(isTrouble: boolean, hasFinding: boolean, keep: () => number): void {
    const { first, trouble, finding } = this.#allowances;
    const allowance = [first, ...(hasFinding ? [finding] : []), ...(isTrouble ? [trouble] : [])].find(
      ({ hasRoom }) => hasRoom,
    );
    if (allowance) allowance.spend(keep());
    else this.left += 1;
  }
}

/** Such as "carton moved (m)" for "C-104 moved (m)", so that all cartons share one row. */
function quantityName({ quantity, source }: Check, { cartons, action }: ActionEntry): string {
  const carton = cartons.find((id) => quantity.startsWith(`${id} `));
  const name = carton === undefined ? quantity : `carton${quantity.slice(carton.length)}`;
  return clipped(
    `${action?.type === 'place' ? name.replace(`outside ${action.bay} `, 'outside its bay ') : name}, by ${source}`,
  );
}

/** Keeps what the page shows, in bounded memory. */
export class Collector {
  readonly reel: Reel;
  readonly incidents: RecordOf<'incident'>[] = [];
  readonly blocks: Markup[] = [];
  readonly claims: Markup[] = [];
  readonly standings: Record<Standing, number> = { grounded: 0, broken: 0, unread: 0, unused: 0, unchecked: 0 };
  readonly tasks: TaskEntry[] = [];
  readonly events: Line[] = [];
  readonly quantities = new Map<string, Quantity>();
  readonly sources = new Set<string>();
  /** The shown action that each record belongs to, and the first of each task. */
  readonly actionOf = new Map<number, number>();
  /** The site of the first action shown, or else the last that the log has. */
  site: Site | undefined;
  readonly #scenery: Scenery;
  readonly #findings = new Map<number | null, string[]>();
  readonly #lists = {
    action: new Shortlist(),
    incident: new Shortlist(),
    task: new Shortlist(),
    event: new Shortlist(),
    claim: new Shortlist(),
  };
  readonly #claims: Claims;

  constructor(dir: string, audit: GroundingAudit) {
    this.#claims = new Claims(audit, (claim, standing) => this.#addClaim(claim, standing));
    this.#scenery = new Scenery(dir);
    this.reel = new Reel(this.#scenery);
    for (const { seq, code, message } of audit.findings)
      this.#findings.set(seq, [...(this.#findings.get(seq) ?? []), `${code}: ${message}`]);
  }

  readonly visit = (entry: Entry, isSelected: boolean): void => {
    this.#claims.add(entry, isSelected);
    if (entry.kind === 'action' && isSelected) this.#addAction(entry);
    else this.#scenery.note(entry);
    const { run } = entry;
    if (run && this.sources.size < MAX.sources && isSelected && run.source.kind !== 'desk')
      this.sources.add(clipped(`${run.robot} on ${describeSource(run.source)}`));
    this.site = this.reel.sites[0]?.site ?? this.#scenery.site;
    if (!isSelected || entry.kind === 'action') return;
    if (entry.kind === 'event' && entry.record.type === 'incident') this.#addIncident(entry, entry.record);
    // Each has a table of its own.
    if (entry.kind === 'event' && ['intent', 'telemetry', 'incident'].includes(entry.record.type)) return;

    const lines = tell(entry);
    if (entry.kind === 'task') {
      this.#lists.task.offer(entry.result?.outcome !== 'verified', this.#findings.has(entry.result?.seq ?? -1), () => {
        this.tasks.push(entry);
        return JSON.stringify(entry).length;
      });
    } else if (lines.length > 0) {
      this.#lists.event.offer(TROUBLE.has(entry.record.type), this.#findings.has(entry.seq), () => {
        this.events.push(...lines);
        return JSON.stringify(lines).length;
      });
    }
  };

  /** After the last entry. */
  end(): void {
    this.#claims.end();
  }

  caveats(): string[] {
    const left = Object.entries(this.#lists).flatMap(([noun, list]) => (list.left > 0 ? count(list.left, noun) : []));
    const { fault } = this.#scenery;
    return [
      left.length > 0 &&
        `To stay small, this page leaves out ${left.join(', ')}. It lists the first of each kind, and after those what was not verified or has a finding, as far as there is room. The figures count everything. Filters such as --since show the rest.`,
      fault !== undefined && `A site of this log cannot be drawn: ${fault}`,
    ].filter((text) => text !== false);
  }

  #addClaim(claim: Claim, standing: Standing): void {
    this.standings[standing] += 1;
    this.#lists.claim.offer(standing === 'unread', standing === 'broken', () => {
      const place = standing === 'broken' ? this.standings.broken : this.claims.length + 1;
      const block = claimBlock(claim, standing, place <= MAX.claimsOpen);
      this.claims.push(block);
      return block.text.length;
    });
  }

  #addAction(entry: ActionEntry): void {
    for (const check of entry.readback?.checks ?? []) this.#addCheck(check, entry);
    const records = recordsOf(entry);
    const findings = records.flatMap(({ seq }) => this.#findings.get(seq) ?? []);
    const kept = this.blocks.length;
    this.#lists.action.offer(endingOf(entry) !== 'verified', findings.length > 0, () => {
      const [step, block] = [this.reel.addAction(entry, findings.length > 0), actionBlock(entry, findings)];
      this.blocks.push(block);
      for (const { seq } of records) this.actionOf.set(seq, entry.seq);
      if (entry.task && !this.actionOf.has(entry.task.seq)) this.actionOf.set(entry.task.seq, entry.seq);
      return block.text.length + JSON.stringify([step.track, step.sightings]).length;
    });
    if (this.blocks.length === kept) this.#scenery.note(entry);
  }

  #addIncident(entry: Entry, incident: RecordOf<'incident'>): void {
    const hasFinding = this.#findings.has(entry.seq);
    this.#lists.incident.offer(incident.cause === 'nearMiss', hasFinding, () => {
      const [step, block] = [this.reel.addIncident(entry, incident, hasFinding), incidentBlock(incident)];
      this.blocks.push(block);
      this.incidents.push({ ...incident, samples: [] });
      this.actionOf.set(entry.seq, entry.seq);
      return block.text.length + JSON.stringify(step).length;
    });
  }

  #addCheck(check: Check, entry: ActionEntry): void {
    const blank = (name: string): Quantity => ({ name, readings: 0, disagreeing: 0, worst: check, seq: entry.seq });
    const row = rowFor(this.quantities, quantityName(check, entry), blank);
    row.readings += 1;
    if (!holds(check)) row.disagreeing += 1;
    if (Math.abs(deviation(check)) > Math.abs(deviation(row.worst)))
      Object.assign(row, { worst: check, seq: entry.seq });
  }
}
