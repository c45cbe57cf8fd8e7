import type { KeyPath } from '../../../adapters/files/source.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';

export interface LintFinding {
  severity: 'error' | 'warning';
  code: string;
  subject: string;
  message: string;
  remedy: string;
  /** Where it is on the map, if it is anywhere. */
  at?: Point;
  /** `file:line:column`, or as much of that as is known. */
  place?: string;
}

/** A finding as a check makes it: with the key of the site file to look at, in place of a line number. */
export type Flaw = LintFinding & { key?: KeyPath };

export type Subject = Pick<Flaw, 'subject' | 'key' | 'at'>;

function flaw(severity: Flaw['severity']): (code: string, about: Subject, message: string, remedy: string) => Flaw {
  return (code, about, message, remedy) => ({ severity, code, ...about, message, remedy });
}

export const error = flaw('error');
export const warning = flaw('warning');

export function entry(
  list: 'cartons' | 'bays' | 'racks' | 'places' | 'robots',
  index: number,
  { id, pose }: { id: string; pose: Pose },
): Subject {
  return { subject: id, key: [list, index], at: [pose[0], pose[1]] };
}

/** A key of the site file, such as `policy.monitor.corridor`. */
export function setting(name: string, at?: Point): Subject {
  return { subject: name, key: name.split('.'), ...(at && { at }) };
}
