import { Counter, Gauge, Registry } from 'prom-client';
import type { LogRecord } from '../log/records/record.ts';
import type { Station } from './station.ts';

/** No label holds a name from the site or from a client, so any role may read them all. */
export class Metrics {
  readonly registry = new Registry();
  readonly #requests = this.#counter('http_requests_total', 'Requests answered', ['operation', 'status']);
  readonly #decisions = this.#counter('decisions_total', 'Verdicts of the authority', ['verdict']);
  readonly #violations = this.#counter('violations_total', 'Rules that denials and escalations named', ['rule']);
  readonly #actions = this.#counter('actions_total', 'Actions that have ended', ['outcome']);
  readonly #tasks = this.#counter('tasks_total', 'Intents that have ended', ['outcome']);
  readonly #monitorStops = this.#counter('monitor_stops_total', 'Actions that the monitor ended', ['cause']);
  readonly #latches = this.#counter('latches_total', 'Emergency stops and lost links', ['cause']);
  readonly droppedFrames = this.#counter('frames_dropped_total', 'Frames not sent to a slow client', []);

  constructor({ bridge, jobs, records }: Station) {
    const { journal, approvals, robot } = bridge;
    bridge.listen((record) => this.#count(record));
    this.gauge('latched', 'Whether motion waits for a reset', () => Number(journal.world.latches.length > 0));
    this.gauge('jobs', 'Intents, actions and shifts under way or waiting', () => jobs.active.length);
    this.gauge('approvals_pending', 'Actions that wait for an approval', () => Number(approvals.pending !== undefined));
    this.gauge('log_records', 'Records in the log', () => records.head + 1);
    this.gauge('log_fault', 'Whether the log cannot be written', () => Number(journal.log.fault !== undefined));
    this.gauge('pose_age_seconds', "The pose's age on the robot's clock", () => {
      const { now, readings } = robot.snapshot();
      return now - (readings.base?.at ?? -Infinity);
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

  #count(record: LogRecord): void {
    switch (record.type) {
      case 'decision':
        this.#decisions.inc({ verdict: record.verdict });
        for (const { rule } of record.violations) this.#violations.inc({ rule });
        break;
      case 'effect':
        if (record.endedBy === 'monitor') this.#monitorStops.inc({ cause: record.cause });
        break;
      case 'outcome':
        this.#actions.inc({ outcome: record.outcome });
        break;
      case 'result':
        this.#tasks.inc({ outcome: record.outcome });
        break;
      case 'latch':
        this.#latches.inc({ cause: record.cause });
        break;
    }
  }
}
