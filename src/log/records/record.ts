import { z } from 'zod';
import type { Envelope } from '../record.ts';
import { beliefRecord, choiceRecord } from './grounding.ts';
import { observationSchema } from './observation.ts';
import { orderRecords } from './order.ts';
import { experimentRecords } from './protocol.ts';
import * as run from './run.ts';
import { shiftRecords } from './shift.ts';
import * as step from './step.ts';
import { experienceRecords } from './telemetry.ts';

/** Every kind of record, without its envelope. docs/reference.md is generated from them. */
export const bodySchema = z.discriminatedUnion('type', [
  run.runRecord,
  run.recoveryRecord,
  run.closeRecord,
  step.intentRecord,
  step.contextRecord,
  step.proposalRecord,
  step.decisionRecord,
  step.approvalRecord,
  step.permitRecord,
  step.grantRecord,
  step.effectRecord,
  observationSchema,
  step.readbackRecord,
  step.outcomeRecord,
  step.resultRecord,
  run.incidentRecord,
  run.latchRecord,
  run.resetRecord,
  run.serviceRecord,
  run.stockedRecord,
  run.collectedRecord,
  run.reconcileRecord,
  run.twinRecord,
  run.twinControlRecord,
  run.requestRecord,
  run.refusalRecord,
  run.declineRecord,
  choiceRecord,
  beliefRecord,
  ...experienceRecords,
  ...experimentRecords,
  ...shiftRecords,
  ...orderRecords,
]);

export type Body = z.infer<typeof bodySchema>;
export type LogRecord = Body & Envelope;
export type BodyOf<T extends Body['type']> = Extract<Body, { type: T }>;
export type RecordOf<T extends Body['type']> = BodyOf<T> & Envelope;
