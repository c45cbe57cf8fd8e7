// Every name here is a promise to keep. docs/library.md shows them in use.
export { type LoadedSite, loadSite, parseSite } from '../adapters/files/site.ts';
export { InputError } from '../adapters/input-error.ts';
export type { RobotLink } from '../adapters/ports/link.ts';
export type {
  Conclusion,
  Outcome,
  Planner,
  PlannerContext,
  Proposal,
  StepReport,
  Task,
} from '../adapters/ports/planner.ts';
export { type Action, actionSchema } from '../safety/schema/action.ts';
export type { Identity, Point, Pose } from '../safety/schema/basics.ts';
export type { Site } from '../safety/schema/site.ts';
export type { Verdict, Violation } from '../safety/schema/verdict.ts';
export { type AuditResult, auditLog } from './audit/audit.ts';
export { connectRos, type RosConnection, type RosOptions } from './connect.ts';
export type { Bridge } from './loop/bridge.ts';
export { NotAllowedError } from './loop/by-hand.ts';
export type { Approver, Escalation } from './loop/loop.ts';
export { type BridgeOptions, openBridge } from './loop/open.ts';
export type { TaskResult } from './loop/task.ts';
export { type ModelOptions, modelPlanner } from './model/planner.ts';
export { builtInPlanner } from './planner/built-in.ts';
export type { LogRecord } from './records/record.ts';
