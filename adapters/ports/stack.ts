import type { Twist } from '../../safety/monitor/moment.ts';
import type { Point } from '../../safety/schema/basics.ts';

/** What the robot's own navigation stack says. None of it is evidence, and its twist moves nothing by itself. */
export type StackReport =
  { state: 'driving'; twist: Twist } | { state: 'succeeded' } | { state: 'recovering' | 'failed'; message: string };

export const WAITING: StackReport = { state: 'driving', twist: { speed: 0, turnRate: 0 } };

/** The corners of a corridor's centre line in the map frame, from the point beside the robot to the end. */
export type Route = readonly [Point, ...Point[]];
