import { Counter, Gauge, Registry } from 'prom-client';
import { outcomeSchema } from '../../adapters/ports/planner.ts';
import { CAUSES } from '../../safety/monitor/moment.ts';
import { verdictSchema } from '../../safety/schema/verdict.ts';
import type { LogRecord } from '../log/records/record.ts';
import { latchRecord } from '../log/records/run.ts';
import { chargeIn } from '../runtime/battery.ts';
import type { Hub } from './hub.ts';
import type { Station } from './station.ts';

/** In a fleet, what is of one robot has its id as a label. No other label holds a name, so any role may read them all. */
export class Metrics {
  readonly registry = new Registry();
  readonly #requests = this.#counter('http_requests_total', 'Requests answered', ['operation', 'status']);
  readonly #decisions = this.#counter('decisions_total', 'Verdicts of the authority', ['verdict', 'robot']);
  readonly #violations = this.#counter('violations_total', 'Rules that denials and escalations named', [
    'rule',
    'robot',
  ]);
  readonly #actions = this.#counter('actions_total', 'Actions that have ended', ['outcome', 'robot']);
  readonly #tasks = this.#counter('tasks_total', 'Intents that have ended', ['outcome', 'robot']);
  readonly #monitorStops = this.#counter('monitor_stops_total', 'Actions that the monitor ended', ['cause', 'robot']);
  readonly #latches = this.#counter('latches_total', 'Emergency stops and lost links', ['cause', 'robot']);
  readonly droppedFrames = this.#counter('frames_dropped_total', 'Frames not sent to a slow client', []);
  readonly #hub: Hub;

  constructor(hub: Hub) {
    const { journal, records, stations } = hub;
    this.#hub = hub;
    journal.listenToAll((record) => this.#count(record));
    for (const { id } of stations) this.#startAtZero(this.#labelOf(id));
    this.gauge('jobs', 'Intents, actions and shifts under way or waiting', () =>
      hub.queues().reduce((sum, { active }) => sum + active.length, 0),
    );
    this.gauge('log_records', 'Records in the log', () => records.head + 1);
    this.gauge('log_fault', 'Whether the log cannot be written', () => Number(journal.log.fault !== undefined));
    this.#ofEachRobot('latched', 'Whether motion waits for a reset', ({ bridge }) =>
      Number(bridge.journal.world.latches.length > 0),
    );
    this.#ofEachRobot('approvals_pending', 'Actions that wait for an approval', ({ bridge }) =>
      Number(bridge.approvals.pending !== undefined),
    );
    this.#ofEachRobot('pose_age_seconds', "The pose's age on the robot's clock", ({ bridge }) => {
      const { now, readings } = bridge.robot.snapshot();
      return now - (readings.base?.at ?? -Infinity);
    });
    this.#ofEachRobot('battery_ratio', "The battery's charge, from 0 to 1", ({ bridge }) => {
      const { now, readings } = bridge.robot.snapshot();
      return chargeIn(readings, now);
    });
  }

  countRequest(operation: string, status: number): void {
    this.#requests.inc({ operation, status });
  }

  gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `pickbridge_${name}`,
      help,
      registers: [],
      collect: () => gauge.set(read()),
    });
    this.registry.registerMetric(gauge);
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `pickbridge_${name}`, help, labelNames, registers: [this.registry] });
  }

  #labelOf(robot: string): { robot?: string } {
    return this.#hub.fleet ? { robot } : {};
  }

  #ofEachRobot(name: string, help: string, read: (station: Station) => number | undefined): void {
    const collect = (): void => {
      gauge.reset();
      for (const station of this.#hub.stations) {
        const value = read(station);
        if (value !== undefined) gauge.set(this.#labelOf(station.id), value);
      }
    };
    const gauge = new Gauge({ name: `pickbridge_${name}`, help, labelNames: ['robot'], registers: [], collect });
    this.registry.registerMetric(gauge);
  }

  /** A series that begins at 1 shows no increase, so the first emergency stop would raise no alert. */
  #startAtZero(of: { robot?: string }): void {
    for (const verdict of verdictSchema.options) this.#decisions.inc({ verdict, ...of }, 0);
    for (const cause of latchRecord.shape.cause.options) this.#latches.inc({ cause, ...of }, 0);
    for (const cause of CAUSES) this.#monitorStops.inc({ cause, ...of }, 0);
    for (const outcome of outcomeSchema.options)
      for (const counter of [this.#actions, this.#tasks]) counter.inc({ outcome, ...of }, 0);
  }

  #count(record: LogRecord): void {
    const of = this.#labelOf(record.robot);
    switch (record.type) {
      case 'decision':
        this.#decisions.inc({ verdict: record.verdict, ...of });
        for (const { rule } of record.violations) this.#violations.inc({ rule, ...of });
        break;
      case 'effect':
        if (record.endedBy === 'monitor') this.#monitorStops.inc({ cause: record.cause, ...of });
        break;
      case 'outcome':
        this.#actions.inc({ outcome: record.outcome, ...of });
        break;
      case 'result':
        this.#tasks.inc({ outcome: record.outcome, ...of });
        break;
      case 'latch':
        this.#latches.inc({ cause: record.cause, ...of });
        break;
    }
  }
}
