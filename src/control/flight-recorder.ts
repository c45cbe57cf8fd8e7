import type { Incident, LoggedScan, Sample } from '../../adapters/ports/incident.ts';
import type { Objection } from '../../safety/monitor/moment.ts';
import { soundReading } from '../../safety/monitor/sensors.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { BaseReading, Readings, ScanReading } from '../../safety/schema/readings.ts';
import { rounded } from './senses.ts';

/** In seconds. A scan is ten times the size of all else, so it is kept less often. */
const SPAN = { before: 2, after: 2, most: 12, sample: 0.1, scan: 0.5 } as const;
const MAX = { beams: 1440, people: 20, centimetres: 100_000 } as const;

interface Tick {
  readings: Readings;
  base: BaseReading | undefined;
  objection: Objection | undefined;
}

const inMillimetres = (value: number): number => Math.round(value * 1000) / 1000 || 0;

function loggedScan({ origin, angleMin, angleStep, rangeMax, ranges }: ScanReading): LoggedScan {
  const stride = Math.ceil(ranges.length / MAX.beams);
  const centimetres = Array.from({ length: Math.ceil(ranges.length / stride) }, (_, beam) => {
    const range = ranges[beam * stride] as number;
    if (range > rangeMax) return 0;
    return range > 0 ? Math.min(MAX.centimetres, Math.max(1, Math.round(100 * range))) : -1;
  });
  return { origin: origin.map(rounded) as Pose, angleMin, angleStep: angleStep * stride, centimetres };
}

function sampleOf({ readings, base, objection }: Tick, hasScan: boolean): Sample {
  const [arm, own] = [soundReading(readings, 'arm'), soundReading(readings, 'ownArm')];
  const [force, people] = [soundReading(readings, 'force'), soundReading(readings, 'people')];
  const scan = hasScan && soundReading(readings, 'scan');
  const pair = (a: number, b: number): [number, number] => [inMillimetres(a), inMillimetres(b)];
  return {
    at: inMillimetres(readings.now),
    ...(base && {
      pose: base.pose.map(inMillimetres) as Pose,
      speed: inMillimetres(base.speed),
      turnRate: inMillimetres(base.turnRate),
    }),
    ...(arm && { arm: pair(arm.extension, arm.lift) }),
    ...(own && { joints: Object.fromEntries(Object.entries(own.joints).map(([name, at]) => [name, rounded(at)])) }),
    ...(force && { force: pair(force.push, force.lift) }),
    ...(people && { people: people.positions.slice(0, MAX.people).map(([x, y]) => pair(x, y)) }),
    ...(objection && { monitor: `${objection.verdict}: ${objection.cause}` }),
    ...(scan && { scan: loggedScan(scan) }),
  };
}

/** Holds the last seconds of readings, and hands them over with the next ones when something happens. */
export class FlightRecorder {
  onIncident: ((incident: Incident) => void) | undefined;
  #ticks: Tick[] = [];
  #open: (Omit<Incident, 'samples'> & { until: number }) | undefined;

  note(readings: Readings, base: BaseReading | undefined, objection: Objection | undefined): void {
    const { now } = readings;
    const ticks = this.#ticks;
    if (now < (ticks.at(-1)?.readings.now ?? -Infinity) + SPAN.sample) return;
    ticks.push({ readings, base: soundReading(readings, 'base') && base, objection });
    if (!this.#open) while ((ticks[0] as Tick).readings.now < now - SPAN.before) ticks.shift();
    else if (now >= this.#open.until) this.flush();
  }

  /** What happens while an incident is open makes that one longer, and adds to its detail. */
  mark(cause: Incident['cause'], detail: string, now: number): void {
    const open = this.#open ?? { cause, detail, at: inMillimetres(now), until: 0 };
    if (!open.detail.includes(detail)) open.detail = `${open.detail}; then ${detail}`.slice(0, 1000);
    this.#open = { ...open, until: Math.min(now + SPAN.after, open.at + SPAN.most) };
  }

  /** Ends an open incident with what there is of it. */
  flush(): void {
    if (!this.#open) return;
    const { until: _until, ...incident } = this.#open;
    let scanAt = -Infinity;
    const samples = this.#ticks.map((tick) => {
      const { now } = tick.readings;
      const hasScan = now >= scanAt + SPAN.scan || (scanAt < incident.at && now >= incident.at);
      if (hasScan) scanAt = now;
      return sampleOf(tick, hasScan);
    });
    [this.#open, this.#ticks] = [undefined, []];
    this.onIncident?.({ ...incident, samples });
  }
}
