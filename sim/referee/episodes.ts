import type { RefereeViolation } from '../types.ts';

export type Finding = Omit<RefereeViolation, 'at'>;

const excess = ({ value = 0, limit = 0 }: Finding): number => Math.abs(value - limit);

/** Turns one rule's findings into one violation for each unbroken run of them. */
export class Episodes {
  private open = new Map<string, RefereeViolation>();

  constructor(
    private readonly violations: RefereeViolation[],
    private readonly keyOf: (finding: Finding) => string = ({ subject }) => subject,
  ) {}

  isOpen(key: string): boolean {
    return this.open.has(key);
  }

  /** Takes all that the rule finds at `at`. An episode that is not among it ends. */
  record(at: number, findings: readonly Finding[]): void {
    if (findings.length === 0 && this.open.size === 0) return;
    const open = new Map<string, RefereeViolation>();
    for (const finding of findings) {
      const key = this.keyOf(finding);
      const known = open.get(key) ?? this.open.get(key);
      const violation = known ?? { ...finding, at };
      if (!known) this.violations.push(violation);
      else if (excess(finding) > excess(known)) Object.assign(known, finding);
      open.set(key, violation);
    }
    this.open = open;
  }
}
