// Every name here is a promise to keep. docs/library.md shows them in use.
export { type PickList, parsePickList } from '../adapters/files/pick-list.ts';
export { type LoadedSite, loadSite, parseSite } from '../adapters/files/site.ts';
export { InputError } from '../adapters/input-error.ts';
export type { Call, CartonBelief, Trial } from '../adapters/ports/beliefs.ts';
export type { GroundingView } from '../adapters/ports/grounding.ts';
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
export { TextWorld, type TextWorldOptions } from '../sim/text-world.ts';
export { type AuditResult, auditLog } from './audit/audit.ts';
export { connectRos, type RosConnection, type RosOptions } from './connect.ts';
export { Agent, type AgentOptions, type AgentStep } from './environment/agent/agent.ts';
export type { AgentReport } from './environment/agent/scores.ts';
export type { Environment, Refereed, StateSummary, StepResult } from './environment/environment.ts';
export { TwinEnvironment, type TwinEnvironmentOptions } from './environment/twin/twin-environment.ts';
export { type ExperimentResult, runExperiment } from './experiment/experiment.ts';
export type { ExperimentOptions } from './experiment/options.ts';
export { experimentPage } from './experiment/page.ts';
export type { Bridge } from './loop/bridge.ts';
export { NotAllowedError } from './loop/by-hand.ts';
export type { Approver, Escalation } from './loop/loop.ts';
export { type BridgeOptions, openBridge } from './loop/open.ts';
export { StillLatchedError } from './loop/reset.ts';
export type { TaskResult } from './loop/task.ts';
export { type ModelOptions, modelPlanner } from './model/planner.ts';
export { checkOrders, type Orders } from './orders/orders.ts';
export type { ShiftResult } from './orders/results.ts';
export { runShift, type ShiftOptions } from './orders/shift.ts';
export { builtInPlanner } from './planner/built-in.ts';
export type { LogRecord } from './records/record.ts';
export type { PromiseInput, ReadingInput, RestoreInput } from './records/telemetry.ts';
