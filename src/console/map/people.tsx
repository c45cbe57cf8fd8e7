import type { JSX } from 'preact';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { personShape } from '../../audit/drawing/moving.ts';
import { Drawn } from './drawn.tsx';

/** A person stays visible however far the map is zoomed out. */
const LEAST_PIXELS = 11;

export function People({ site, at, pixel }: { site: Site; at: readonly Point[]; pixel: number }): JSX.Element {
  const radius = Math.max(site.policy.people.radius, LEAST_PIXELS * pixel);
  return <Drawn content={at.map((place) => personShape(place, radius))} />;
}
