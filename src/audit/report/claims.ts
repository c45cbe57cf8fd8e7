import type { Finding } from '../../log/findings.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { probeKindOf } from '../../state/grounding/probes.ts';
import type { AuditResult } from '../audit.ts';
import { type ActionEntry, type Entry, recordsOf } from './entries.ts';

export const LINKS = ['before', 'probe', 'receipt', 'after', 'decision'] as const;
export type Link = (typeof LINKS)[number];

/** One probe, followed from the belief that called for it to the decision that came after. */
export interface Claim {
  entry: ActionEntry;
  /** The planner's next choice in the same task. */
  decision?: RecordOf<'choice'>;
  breaks: { link: Link; finding: Finding }[];
}

/** `unchecked` is for a claim of which the audit's list of findings cannot speak. */
export type Standing = 'grounded' | 'broken' | 'unread' | 'unused' | 'unchecked';

export type GroundingAudit = Pick<AuditResult, 'findings' | 'checked'> & Partial<Pick<AuditResult, 'counts'>>;

const LINK_AT: Record<string, Link> = { choice: 'probe', state: 'after', planner: 'decision' };
const MAX_BREAKS = 10;

/** The last record up to which a claim without a listed finding has none. */
function checkedUpTo({ findings, checked, counts = {} }: GroundingAudit): number {
  const isFatal = ({ code }: Finding): boolean => code.startsWith('integrity.') || code === 'grounding.unchecked';
  if (!checked.includes('grounding')) return -1;
  const cutLists = Object.entries(counts).flatMap(([code, all]) => {
    const listed = findings.filter((finding) => finding.code === code);
    return code.startsWith('grounding.') && all > listed.length ? [listed.at(-1)?.seq ?? -1] : [];
  });
  return Math.min(...cutLists, ...findings.filter(isFatal).map(({ seq }) => (seq ?? 0) - 1));
}

/** Follows entries as they pass, and gives out each claim once nothing more can bear on it. */
export class Claims {
  readonly #findings = new Map<number | null, Finding[]>();
  readonly #checkedUpTo: number;
  readonly #visit: (claim: Claim, standing: Standing) => void;
  /** By robot. */
  readonly #open = new Map<string, Claim>();

  constructor(audit: GroundingAudit, visit: (claim: Claim, standing: Standing) => void) {
    for (const finding of audit.findings.filter(({ stage }) => stage !== undefined))
      this.#findings.set(finding.seq, [...(this.#findings.get(finding.seq) ?? []), finding]);
    this.#checkedUpTo = checkedUpTo(audit);
    this.#visit = visit;
  }

  add(entry: Entry, isSelected: boolean): void {
    const choice = entry.kind === 'action' ? entry.choice : entry.kind === 'event' && entry.record;
    if (choice && choice.type === 'choice') this.#follow(choice);
    if (entry.kind === 'task') this.#close(entry.intent.robot);
    if (entry.kind !== 'action') return;

    // A finding at the planner's stage is about the reading before this choice.
    const breaks = recordsOf(entry)
      .flatMap(({ seq }) => this.#breaksAt(seq))
      .filter(({ link }) => link !== 'decision');
    const { proposal, effect, belief } = entry;
    const isProbe = [proposal.action, entry.choice?.action].some(probeKindOf) && (effect || breaks.length > 0);
    // A pick that works only confirms the probe before it.
    const isTelling = belief && (belief.reading?.result !== 'moved' || breaks.length > 0);
    if (!isProbe && !isTelling) return;
    this.#close(proposal.robot);
    if (isSelected) this.#open.set(proposal.robot, { entry, breaks });
  }

  end(): void {
    for (const robot of this.#open.keys()) this.#close(robot);
  }

  #close(robot: string): void {
    const claim = this.#open.get(robot);
    this.#open.delete(robot);
    if (claim) this.#visit(claim, this.#standingOf(claim));
  }

  #follow(choice: RecordOf<'choice'>): void {
    const claim = this.#open.get(choice.robot);
    if (!claim || choice.task === undefined || choice.task !== claim.entry.proposal.task) return;
    claim.decision ??= choice;
    const breaks = this.#breaksAt(choice.seq).filter(({ link }) => link === 'decision');
    claim.breaks = [...claim.breaks, ...breaks].slice(0, MAX_BREAKS);
  }

  #breaksAt(seq: number): Claim['breaks'] {
    return (this.#findings.get(seq) ?? []).map((finding) => ({
      link: LINK_AT[finding.stage ?? ''] ?? 'receipt',
      finding,
    }));
  }

  #standingOf({ entry, decision, breaks }: Claim): Standing {
    if (breaks.length > 0) return 'broken';
    if ((decision ?? entry.outcome ?? entry).seq > this.#checkedUpTo) return 'unchecked';
    if (!entry.belief?.reading) return 'unread';
    return decision ? 'grounded' : 'unused';
  }
}
