import { count, truncated } from '../../../adapters/text.ts';
import { describePlace, figure } from '../../state/describe.ts';
import { SEQUELS } from '../../state/steps.ts';
import type { SiteChange } from './changes.ts';
import type { Line } from './lines.ts';
import type { Approach, UnderWay } from './moments.ts';
import type { Extreme, Summary } from './summary.ts';
import { nameOf } from './words.ts';

// The reading as lines for a terminal. They are made printable where they are printed.

export const total = (counts: Record<string, number>): number => Object.values(counts).reduce((a, b) => a + b, 0);

/** Such as `3 verified, 1 failed`. */
export function breakdown(counts: Record<string, number>): string {
  const parts = Object.entries(counts).filter(([, amount]) => amount > 0);
  return parts.map(([name, amount]) => `${amount.toLocaleString('en-US')} ${name}`).join(', ') || 'none';
}

export const shortTime = (time: string): string => time.replace(/^(\d{4}-\d\d-\d\d)T([\d:]{8})(\.\d+)?Z$/, '$1 $2');

const where = ({ seq, action }: Extreme): string => `#${seq} ${action}`;

function section(title: string, rows: readonly string[]): string[] {
  return rows.map((row, index) => `${(index === 0 ? title : '').padEnd(13)}${row}`);
}

export const describeApproach = ({ distance, speed, time, robot }: Approach): string =>
  `${robot} was ${distance.toFixed(2)} m from a person, at ${speed.toFixed(2)} m/s, ${shortTime(time)} UTC`;

export function describeChange({ path, from, to }: SiteChange): string {
  const brief = (value: unknown): string => truncated(typeof value === 'string' ? value : JSON.stringify(value), 60);
  if (from === null) return `${path} was added: ${brief(to)}`;
  return to === null ? `${path} was removed` : `${path} went from ${brief(from)} to ${brief(to)}`;
}

const MAX_CHANGES = 20;

export const looseningFirst = (changes: readonly SiteChange[]): SiteChange[] =>
  changes.toSorted((a, b) => Number(b.loosens) - Number(a.loosens));

export function changeLines(changes: readonly SiteChange[]): string[] {
  const rows = looseningFirst(changes).map(
    (each) => `#${each.seq} ${each.loosens ? 'LOOSENS: ' : ''}${describeChange(each)}`,
  );
  const rest = rows.length > MAX_CHANGES ? [`${rows.length - MAX_CHANGES} more are in --json.`] : [];
  return section('Site changes', [...rows.slice(0, MAX_CHANGES), ...rest]);
}

export function underWayLines(actions: readonly UnderWay[]): string[] {
  const rows = actions.map(({ robot, seq, action, operator: name, authenticated, planner, pose, speed }) => {
    const motion = [pose && `at ${describePlace(pose)}`, speed === null ? 'speed not known' : `${figure(speed)} m/s`];
    return `#${seq} ${robot}: ${action}; ${motion.filter(Boolean).join(', ')}; for ${nameOf({ name, authenticated })}, planned by ${planner}`;
  });
  return section('Under way', rows.length > 0 ? rows : ['No action had a permit then.']);
}

export function summaryLines(summary: Summary): string[] {
  const { from, to, tasks, actions, verdicts, approvals, denials, closest, peakSpeed, latches, recoveries, refusals } =
    summary;
  if (from === null || to === null) return ['Nothing to sum up.'];
  const width = Math.max(0, ...denials.map(({ rule }) => Math.min(rule.length, 40)));
  const forces = Object.entries(summary.peakForces).map(([force, peak]) => {
    const permitted = peak.permitted === null ? '' : ` of ${figure(peak.permitted, 1)} N permitted`;
    return `${force} ${figure(peak.value, 1)} N${permitted}, in ${where(peak)}`;
  });
  const stops = [
    latches > 0 && `latched ${count(latches, 'time')}`,
    recoveries > 0 && `${count(recoveries, 'restart')} after a crash`,
  ];
  return [
    ...section('Period', [`${shortTime(from)} to ${shortTime(to)} UTC`]),
    ...section('Tasks', [breakdown(tasks)]),
    ...section('Actions', [breakdown(actions)]),
    ...section('Verdicts', [`${breakdown(verdicts)}${approvals > 0 ? `; ${count(approvals, 'approval')}` : ''}`]),
    ...section(
      'Denials',
      denials.map(({ rule, count: times, firstSeq }) => `${rule.padEnd(width)}  ${times}, first #${firstSeq}`),
    ),
    ...section('Refusals', refusals > 0 ? [`${count(refusals, 'proposal')} outside the permitted context`] : []),
    ...section(
      'Closest',
      closest.map((each) => `${each.value.toFixed(2)} m, in ${where(each)}`),
    ),
    ...section(
      'People',
      summary.approaches.map((each) => `${describeApproach(each)}, in #${each.seq}`),
    ),
    ...section('Peak force', forces),
    ...section(
      'Driven',
      peakSpeed ? [`${figure(summary.metresDriven, 1)} m, at up to ${figure(peakSpeed.value)} m/s`] : [],
    ),
    ...section(
      'Held',
      summary.holds.map(
        ({ cause, count: times, seconds }) => `${count(times, 'time')}, ${figure(seconds, 1)} s (${cause})`,
      ),
    ),
    ...section(
      'Stops',
      stops.filter((text) => text !== false),
    ),
  ];
}

const OF_AN_ACTION = new Set<Line['type']>(SEQUELS);

export function storyLines(story: readonly Line[]): string[] {
  const width = Math.max(0, ...story.map(({ seq }) => String(seq).length)) + 1;
  const isOfSeveral = new Set(story.map(({ robot }) => robot)).size > 1;
  return story.flatMap(({ seq, time, robot, type, text, details }) => {
    const head = `${shortTime(time)}  ${`#${seq}`.padStart(width)}  ${`${OF_AN_ACTION.has(type) ? '  ' : ''}${type}`.padEnd(14)}`;
    return [
      `${head}${isOfSeveral ? `${robot}: ` : ''}${text}`,
      ...details.map((detail) => `${' '.repeat(Math.min(head.length, 60))}${detail}`),
    ];
  });
}
