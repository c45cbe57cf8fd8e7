import type { SuggestedProbe } from '../../../adapters/ports/beliefs.ts';
import type { TelemetryView } from '../../../adapters/ports/experience.ts';
import type { Policy } from '../../../safety/schema/policy.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { entropy, importanceOf, tidy } from '../grounding/feedback.ts';
import type { Scene } from '../grounding/scene.ts';
import { isLong } from '../stopping.ts';
import { keepRecent } from './bounded.ts';

type Anomaly = TelemetryView['anomalies'][number];
type SelfCheck = Anomaly['check'];

interface Setting {
  unit: string;
  scale: number;
  limit: number;
  check: SelfCheck;
}

const OTHER: Setting = { unit: '', scale: 100, limit: Infinity, check: 'sensors' };
const KNOWN = new Map<string, Setting>([
  ['latency', { ...OTHER, unit: 'ms', limit: 500, check: 'link' }],
  ['cpu', { ...OTHER, unit: '%', limit: 90, check: 'link' }],
  ['errorRate', { ...OTHER, unit: '%', limit: 50 }],
  ['slip', { ...OTHER, unit: '%', limit: 20 }],
  ['effort', { ...OTHER, unit: '%', limit: 110, check: 'arm' }],
  ['stoppingDistance', { ...OTHER, unit: 'm', scale: 2 }],
]);

const MAX_METRICS = 64;
/** The error rate is that of the latest actions, once there are enough of them. */
const ERRORS = { window: 10, least: 4 } as const;
/** Endings for which the robot is to blame, unlike a person in the way or a carton that resists. */
const OWN_FAULTS = new Set(['lost', 'goal', 'arm', 'stuck', 'reading', 'localization', 'corridor', 'speed']);
/** Seconds for which a check that passed answers an anomaly that goes on. */
const ANSWERED_FOR = 600;
/** Below the importance at which one event makes a memory, so that it takes a run of them. */
const LASTING = 0.75;
/** The chance of a fault behind one unchecked anomaly. It is a prior, and was not measured. */
const SUSPICION = 0.5;
const COST: Record<SelfCheck, number> = { link: 0.02, sensors: 0.02, arm: 0.05 };

interface Metric {
  value: number;
  sum: number;
  peak: number;
  count: number;
  isAnomalous?: boolean;
  /** It stays until readings are normal and its check has passed. */
  anomaly?: Anomaly & { checkedAt: number };
}

function settingOf(metric: string, { telemetry }: Policy): Setting {
  const usual = KNOWN.get(metric) ?? OTHER;
  return telemetry && Object.hasOwn(telemetry, metric) ? { ...usual, ...telemetry[metric] } : usual;
}

/** The robot's readings of itself, as events, and the anomalies among them. */
export class Telemetry {
  readonly #metrics = new Map<string, Metric>();
  readonly #errors: boolean[] = [];

  /** `isOdd` marks a reading as an anomaly though it keeps the metric's limit. */
  note(metric: string, reading: number, record: number, scene: Scene, isOdd = false): void {
    const { unit, scale, limit, check } = settingOf(metric, scene.known.site.policy);
    const value = tidy(reading);
    const entry =
      this.#metrics.get(metric) ??
      keepRecent(this.#metrics, metric, { value, sum: 0, peak: 0, count: 0 }, MAX_METRICS, (each) => !each.anomaly);
    entry.value = value;
    entry.sum += value;
    entry.count += 1;
    if (Math.abs(value) > Math.abs(entry.peak)) entry.peak = value;

    const isAnomalous = isOdd || Math.abs(value) > limit;
    const subject = `metric ${metric}`;
    const said = `${metric} is ${value}${unit && ` ${unit}`}`;
    const text = isAnomalous ? `${said}, ${isOdd ? 'more than assumed' : `beyond its limit of ${limit}`}` : said;
    const importance = tidy(importanceOf(value, scale));
    const { anomaly: earlier, isAnomalous: wasAnomalous } = entry;
    entry.isAnomalous = isAnomalous;
    scene.events.add({ record, kind: 'telemetry', subject, text, importance, isSurprise: isAnomalous && !earlier });
    if (isAnomalous) {
      const anomaly = earlier ?? { metric, text, count: 0, since: record, check, finding: 'unchecked', checkedAt: 0 };
      entry.anomaly = Object.assign(anomaly, { text, check, count: anomaly.count + 1 });
      if (anomaly.finding === 'passed' && scene.now - anomaly.checkedAt > ANSWERED_FOR) anomaly.finding = 'unchecked';
      const lasts = `${metric} stays too high`;
      scene.memories.support({ record, subject, claim: 'anomalous', text: lasts, importance: LASTING });
    } else if (wasAnomalous) {
      if (earlier?.finding === 'passed') entry.anomaly = undefined;
      scene.memories.contradict({
        record,
        subject,
        claim: 'normal',
        text: `${metric} is normal again`,
        importance: 0.3,
      });
    }
  }

  noteEffect(effect: RecordOf<'effect'>, scene: Scene): void {
    const { seq, latency, slip, stop, peak, cause = '', faultySensors = [] } = effect;
    const { site, robot } = scene.known;
    const { probe, lift } = site.policy.maxForce;
    if (latency !== undefined) this.note('latency', 1000 * latency, seq, scene);
    if (slip !== undefined) this.note('slip', 100 * slip, seq, scene);
    if (stop) this.note('stoppingDistance', stop.distance, seq, scene, isLong(stop, robot));
    if (scene.step?.permit?.terms.stroke)
      this.note('effort', 100 * Math.max(peak.push / probe, peak.lift / lift), seq, scene);

    const errors = this.#errors;
    if (errors.push(OWN_FAULTS.has(cause) || faultySensors.length > 0) > ERRORS.window) errors.shift();
    const rate = (100 * errors.filter(Boolean).length) / errors.length;
    // A rate that stays at 0 is no news, and would crowd the stream.
    if (errors.length >= ERRORS.least && (rate > 0 || this.#metrics.get('errorRate')?.value !== 0))
      this.note('errorRate', rate, seq, scene);
  }

  noteCheck(check: SelfCheck, hasPassed: boolean, { now }: Scene): void {
    for (const entry of this.#metrics.values()) {
      if (entry.anomaly?.check !== check) continue;
      Object.assign(entry.anomaly, { finding: hasPassed ? 'passed' : 'failed', checkedAt: now });
      if (hasPassed && !entry.isAnomalous) entry.anomaly = undefined;
    }
  }

  view(policy: Policy): { telemetry: TelemetryView; probes: SuggestedProbe[] } {
    const metrics = [...this.#metrics].map(([metric, { value, sum, peak, count, isAnomalous = false }]) => {
      const { unit, scale } = settingOf(metric, policy);
      const importance = tidy(importanceOf(value, scale));
      return { metric, unit, value, mean: tidy(sum / count), peak, count, scale, importance, isAnomalous };
    });
    const anomalies = [...this.#metrics.values()].flatMap(({ anomaly }) => {
      if (!anomaly) return [];
      const { checkedAt: _, ...open } = anomaly;
      return [open];
    });
    const open = anomalies.filter(({ finding }) => finding !== 'passed');
    const probes = [...new Set(open.map(({ check }) => check))].map((subject): SuggestedProbe => {
      const reasons = open.filter(({ check }) => check === subject).map(({ text }) => text);
      const gain = tidy(entropy(SUSPICION));
      return { action: { type: 'selfCheck', subject }, gain, cost: COST[subject], why: reasons.join('; ') };
    });
    const uncertainty = tidy(1 - open.reduce((sound) => sound * (1 - SUSPICION), 1));
    return {
      telemetry: { metrics: metrics.sort((a, b) => b.importance - a.importance), anomalies, uncertainty },
      probes: probes.sort((a, b) => a.cost - b.cost),
    };
  }
}
