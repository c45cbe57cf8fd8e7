import { VERSION } from '../../adapters/package.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Carton } from '../../safety/schema/site.ts';
import { chargeIn, isBatteryLow } from '../runtime/battery.ts';
import { describeTask } from '../state/describe.ts';
import { OPERATIONS, objectionTo, objectionToDriving } from './access.ts';
import type { ApprovalView, Me, RobotView, StateView } from './contract.ts';
import type { Hub } from './hub.ts';
import type { Station } from './station.ts';

export function meOf(hub: Hub, { bridge }: Station, identity: Identity): Me {
  const may: string[] = OPERATIONS.filter((operation) => !objectionTo(operation, identity, bridge));
  return {
    identity,
    may: objectionToDriving(identity, bridge) ? may : [...may, 'drive'],
    robot: bridge.robot.id,
    source: bridge.twin ? 'twin' : 'robot',
    planner: hub.planner.name,
    shadow: bridge.journal.world.run.shadow === true,
    version: VERSION,
  };
}

export function robotView({ fleet }: Hub, station: Station, identity: Identity): RobotView {
  const { id, bridge, task } = station;
  const { now, readings } = bridge.robot.snapshot();
  const { fit, faults } = readings;
  const { load, robots } = bridge.journal.world;
  const latches = station.latches(identity);
  const inService = !robots.get(id)?.isOutOfService;
  const conditions: [RobotView['status'], unknown][] = [
    ['latched', latches.length > 0],
    ['lost', !readings.base || fit?.status === 'contradicted'],
    ['working', !bridge.isIdle],
    ['out-of-service', !inService],
    ['charging', readings.battery?.isCharging],
  ];
  return {
    id,
    status: conditions.find(([, holds]) => holds)?.[0] ?? 'idle',
    inService,
    pose: readings.base?.pose,
    charge: chargeIn(readings, now),
    ...(isBatteryLow(bridge.journal.world, readings, now) && { isBatteryLow: true }),
    ...(fit?.status === 'contradicted' && { poseFault: fit.reason ?? 'the scan contradicts it' }),
    ...(faults && { sensorFaults: Object.keys(faults) }),
    latches,
    waitsFor: fleet?.traffic.waitsFor(id) ?? [],
    ...station.view(identity).redact({ task: task && describeTask(task), load: load?.id }),
  };
}

export function approvalsFor(hub: Hub, identity: Identity): ApprovalView[] {
  return hub
    .openTo(identity)
    .flatMap((station) => station.approvals(identity).map((each) => ({ ...each, robot: station.id })));
}

/** What one robot believes, and the work in hand on the whole site. */
export function stateView(hub: Hub, station: Station, identity: Identity): StateView {
  const { journal, robot } = station.bridge;
  const { world, log } = journal;
  const { driver } = station.jobs;
  const view = station.view(identity);
  const { now, readings } = robot.snapshot();
  const { others: _inFrames, ...state } = view.state(world.state(readings));
  const twin = view.seesTruth ? station.twin(identity) : undefined;
  return {
    seq: hub.records.head,
    view: hub.stamps.now(),
    now,
    ...state,
    latches: station.latches(identity),
    cartons: state.cartons as Carton[],
    occupied: [...state.occupied],
    people: world.people,
    jobs: hub.queues(identity).flatMap(({ active }) => active.map((job) => hub.job(identity, job))),
    approvals: approvalsFor(hub, identity),
    orders: view.redact(hub.dispatcher.view),
    self: robotView(hub, station, identity),
    fullBays: [...new Set([...hub.shifts.values()].flatMap(({ fullBays }) => fullBays))],
    unfinished: journal.ledger.resumable.length,
    ...(hub.fleet && { fleet: hub.stations.map((each) => robotView(hub, each, identity)) }),
    ...(driver !== undefined && { driver }),
    ...(log.fault && { logFault: log.fault.message }),
    ...(twin && { twin }),
  };
}
