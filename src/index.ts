// Every name here is a promise to keep. docs/api.md shows them in use.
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
} from '../adapters/ports/planner.ts';
export type { Task } from '../adapters/ports/task.ts';
export { type Action, actionSchema } from '../safety/schema/action.ts';
export type { Identity, Point, Pose } from '../safety/schema/basics.ts';
export type { Site } from '../safety/schema/site.ts';
export type { Verdict, Violation } from '../safety/schema/verdict.ts';
export { TextWorld, type TextWorldOptions } from '../sim/text-world.ts';
export { connectRos, type RosConnection, type RosOptions } from './app/connect.ts';
export { openBridge } from './app/open.ts';
export { type FleetOptions, openFleet } from './app/open-fleet.ts';
export type { BridgeOptions } from './app/options.ts';
export { type AuditResult, auditLog } from './audit/audit.ts';
export { Agent, type AgentOptions, type AgentStep } from './lab/environment/agent/agent.ts';
export type { AgentReport } from './lab/environment/agent/scores.ts';
export type { Environment, Refereed, StateSummary, StepResult } from './lab/environment/environment.ts';
export { TwinEnvironment, type TwinEnvironmentOptions } from './lab/environment/twin/twin-environment.ts';
export { type ExperimentResult, runExperiment } from './lab/experiment/experiment.ts';
export type { ExperimentOptions } from './lab/experiment/options.ts';
export { experimentPage } from './lab/experiment/page.ts';
export type { LogRecord } from './log/records/record.ts';
export type { PromiseInput, ReadingInput, RestoreInput } from './log/records/telemetry.ts';
export { builtInPlanner } from './planning/built-in/built-in.ts';
export { type ModelOptions, modelPlanner } from './planning/model/planner.ts';
export type { Bridge } from './runtime/bridge.ts';
export type { Fleet } from './runtime/fleet/fleet.ts';
export type { Approver, Escalation } from './runtime/loop.ts';
export { checkOrders, type Orders } from './runtime/orders/orders.ts';
export type { ShiftResult } from './runtime/orders/results.ts';
export { runShift, type ShiftOptions } from './runtime/orders/shift.ts';
export { StillLatchedError } from './runtime/reset.ts';
export type { TaskResult } from './runtime/task.ts';
export { NotAllowedError } from './state/permission.ts';
