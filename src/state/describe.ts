import type { Effect } from '../../adapters/ports/robot.ts';
import { isMove, type Task } from '../../adapters/ports/task.ts';
import { distance, wrapAngle } from '../../safety/geometry/plane.ts';
import { type Action, actionSchema } from '../../safety/schema/action.ts';
import type { Region } from '../../safety/space/region.ts';

export const figure = (value: number, decimals = 2): string => String(Number(value.toFixed(decimals)));

const MAX_TEXT = 1000;

/** A record may hold megabytes of someone's text. */
export function clipped(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}… (${text.length} characters)` : text;
}

export function describePlace(place: readonly [number, number, ...number[]]): string {
  return `(${figure(place[0])}, ${figure(place[1])})`;
}

const MAX_LISTED = 4;

export function listed(names: readonly string[]): string {
  const shown =
    names.length > MAX_LISTED ? [...names.slice(0, MAX_LISTED - 1), `${names.length - MAX_LISTED + 1} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

const REGION_NAMES: Partial<Record<Region['kind'], string>> = {
  map: 'blocked cells of the map',
  bounds: 'the edge of the site',
  standstill: 'cells where the speed mask allows no motion',
};

export function regionName({ kind, id, rack }: Region): string {
  if (rack) return `the rack ${id}`;
  if (kind === 'keepout') return id === 'keepoutMask' ? 'the keep-out mask' : `the keep-out ${id}`;
  return REGION_NAMES[kind] ?? (kind === 'restricted' ? `the restricted zone ${id}` : id);
}

/** What a task is about, if it is no move. */
export function describeSubject({ carton, bay, rack, place, pose }: Task): string {
  const heading = pose?.[2] === undefined ? '' : ` facing ${figure(pose[2])} rad`;
  return pose ? `${describePlace(pose)}${heading}` : (carton ?? bay ?? place ?? `rack ${rack}`);
}

/** By ids alone, since people write "c105" or a SKU, which no search for the id would find. */
export function describeTask(task: Task): string {
  if (isMove(task)) return `move ${task.carton} to ${task.bay}`;
  return `${task.verb === 'go' ? 'go to' : task.verb} ${describeSubject(task)}`;
}

export function describeAction(proposed: unknown): string {
  const action: Action | undefined = actionSchema.safeParse(proposed).data;
  switch (action?.type) {
    case undefined:
      return `not an action: ${JSON.stringify(proposed)?.slice(0, 120)}`;
    case 'navigate': {
      const end = action.path.at(-1);
      if (!end) return `turn to ${figure(action.heading ?? 0)} rad`;
      const legs = action.path.length > 1 ? ` in ${action.path.length} legs` : '';
      return `${action.reverse ? 'reverse' : 'navigate'} to ${describePlace(end)}${legs} at up to ${figure(action.speed)} m/s`;
    }
    case 'jog':
      if (action.corridor)
        return `steer within ${figure(action.corridor)} m of a line of ${figure(Math.abs(action.speed * action.duration))} m`;
      return `jog at ${figure(action.speed)} m/s and ${figure(action.turnRate)} rad/s for ${figure(action.duration)} s`;
    case 'inspect':
      return `inspect ${action.target}${action.side ? ` on its ${action.side}` : ''}`;
    case 'probe':
      return `probe ${action.target} with a ${figure(action.distance * 1000, 1)} mm ${action.kind ?? 'tap'} of up to ${figure(action.maxForce, 1)} N`;
    case 'pick':
      return `pick ${action.target} with up to ${figure(action.maxForce, 1)} N`;
    case 'place':
      return `place in ${action.bay}`;
    case 'selfCheck':
      return `check the ${action.subject}`;
    default:
      return action?.type ?? '';
  }
}

const CONCLUSIONS = {
  done: 'call the task done',
  failed: 'give the task up',
  refused: 'refuse the task',
  abstained: 'abstain',
} as const;

export function describeChoice({ action, end }: { action?: unknown; end?: keyof typeof CONCLUSIONS }): string {
  return end ? CONCLUSIONS[end] : describeAction(action);
}

export function distanceDriven(track: Effect['track']): number {
  return track
    .slice(1)
    .reduce((sum, [, x, y], index) => sum + distance([x, y], track[index]?.slice(1, 3) as [number, number]), 0);
}

/** What a jog really covered. */
export function describeJog({ track, startedAt, endedAt }: Effect): string {
  const turned = track
    .slice(1)
    .reduce((sum, [, , , yaw], index) => sum + wrapAngle(yaw - (track[index]?.[3] ?? yaw)), 0);
  const degrees = Math.round(Math.abs((180 * turned) / Math.PI));
  const turn = degrees > 2 ? ` and turned ${degrees}° ${turned > 0 ? 'left' : 'right'}` : '';
  return `drove ${figure(distanceDriven(track))} m${turn} in ${figure(endedAt - startedAt, 1)} s`;
}

const LIMITS = {
  enforced: 'limits enforced: each command passed the monitor first',
  supervised: 'limits only supervised: the monitor could watch and cancel, but not prevent',
} as const;

export function describeLimits({ limits }: Effect): string | undefined {
  return limits && LIMITS[limits];
}

export function describeEffect({
  status,
  detail,
  startedAt,
  endedAt,
  track,
  peak,
  touch,
  holds,
  sideGap,
  steered,
}: Effect): string {
  const parts = [`${status}${detail ? ` (${detail})` : ''} after ${figure(endedAt - startedAt, 1)} s`];
  const driven = distanceDriven(track);
  if (driven > 0.02) parts.push(`drove ${figure(driven)} m at up to ${figure(peak.speed)} m/s`);
  if (steered) parts.push(`its own stack steered ${figure(steered)} m`);
  if (touch?.slipped) parts.push(`the grip slipped at ${figure(touch.force ?? 0, 0)} N`);
  else if (touch?.moved !== undefined)
    parts.push(`the carton moved ${figure(Math.max(0, touch.moved) * 1000, 1)} mm at ${figure(touch.force ?? 0, 0)} N`);
  else if (touch && !touch.felt) parts.push('felt nothing');
  if (sideGap !== undefined) parts.push(`${figure(sideGap)} m free on that side`);
  for (const cause of new Set(holds.map((hold) => hold.cause))) {
    const seconds = holds.reduce((sum, hold) => sum + (hold.cause === cause ? hold.seconds : 0), 0);
    parts.push(`held ${figure(seconds, 1)} s (${cause})`);
  }
  return parts.join(', ');
}
