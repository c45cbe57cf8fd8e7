import { DecisionCheck } from './authority/decisions.ts';
import { checkEnvelopes } from './authority/envelope.ts';
import { EvidenceCheck } from './authority/evidence.ts';
import { checkOrderResults } from './authority/orders.ts';
import { checkPeople } from './authority/people.ts';
import { PermitCheck } from './authority/permits.ts';
import { checkReferences } from './authority/references.ts';
import { checkReservations } from './authority/reservations.ts';
import { checkSeparation } from './authority/separation.ts';
import { StandstillCheck } from './authority/standstill.ts';
import { TaskApprovalCheck } from './authority/task-approvals.ts';
import { CustodyCheck } from './custody.ts';
import { GroundingCheck } from './grounding/chain.ts';
import type { PassFactory } from './pass.ts';
import { ForEachRobot } from './pass.ts';

/** What a full audit runs beyond integrity. docs/log.md lists the codes of each. */
export const PASSES: readonly PassFactory[] = [
  checkReferences,
  ({ findings }) => new ForEachRobot(() => new DecisionCheck(findings)),
  ({ findings }) => new ForEachRobot(() => new PermitCheck(findings)),
  ({ findings }) => new ForEachRobot(() => new TaskApprovalCheck(findings)),
  checkEnvelopes,
  checkSeparation,
  checkReservations,
  ({ findings }) => new ForEachRobot(() => new StandstillCheck(findings)),
  ({ findings }) => new ForEachRobot(() => new EvidenceCheck(findings)),
  checkOrderResults,
  checkPeople,
  ({ findings }) => new CustodyCheck(findings),
  ({ findings }) => new ForEachRobot(() => new GroundingCheck(findings)),
];
