import type { Executor } from '../../adapters/ports/executor.ts';
import type { Lanes } from '../../adapters/ports/traffic.ts';
import type { Authority } from '../../safety/authority.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import type { FaultHooks } from './fault-hooks.ts';
import type { Journal } from './journal.ts';

export interface Escalation {
  proposal: number;
  proposer: Identity;
  action: unknown;
  reasons: Violation[];
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** Asks a second person. It resolves to who approved, whom the caller must have authenticated, or to nothing. */
export type Approver = (escalation: Escalation) => Promise<Identity | undefined>;

/** What came of asking: who approved and how, or else why nobody did. */
export interface Consent {
  by?: Identity;
  forTask?: boolean;
  under?: number;
  declined?: string;
}

export interface Loop {
  journal: Journal;
  authority: Authority;
  robot: Executor;
  ask(escalation: Escalation): Promise<Consent | undefined>;
  faultHooks: FaultHooks;
  /** In a fleet. */
  lanes: Lanes | undefined;
  /** Called whenever the robot stands and has looked around. */
  onRest(): void;
}
