import type { JSX } from 'preact';
import type { Site } from '../../../safety/schema/site.ts';
import { personShape } from '../../audit/drawing/moving.ts';
import { definitions, type Hatch, hatchFill } from '../../audit/drawing/paints.ts';
import { Drawn } from './drawn.tsx';

const ZONE_NAMES: Record<Hatch, string> = {
  keepout: 'keep-out',
  limit: 'limit',
  restricted: 'restricted',
  approval: 'approval',
  people: 'people',
};
const BAR_METRES = [500, 200, 100, 50, 20, 10, 5, 2, 1, 0.5, 0.2];
const MAX_BAR_PIXELS = 100;

function Key({ name, children }: { name: string; children: JSX.Element }): JSX.Element {
  return (
    <li>
      <svg class="drawing" viewBox="0 0 26 14" aria-hidden="true">
        {children}
      </svg>
      {name}
    </li>
  );
}

export function Legend({ site, scale }: { site: Site; scale: number }): JSX.Element {
  const kinds = new Set<Hatch>(site.zones.map(({ kind }) => kind));
  if (site.keepoutMask) kinds.add('keepout');
  if (site.speedMask) kinds.add('limit');
  const bar = BAR_METRES.find((metres) => metres * scale <= MAX_BAR_PIXELS) ?? 0.1;
  return (
    <ul class="legend" aria-label="Legend">
      <li>
        <svg
          class="patterns"
          aria-hidden="true"
          dangerouslySetInnerHTML={{ __html: definitions('key', 7, false).text }}
        />
        <span class="scale-bar" style={{ width: `${bar * scale}px` }} /> {bar} m
      </li>
      {['proposed', 'permitted', 'suggested'].map((kind) => (
        <Key key={kind} name={kind}>
          <g class={`path ${kind}`}>
            <polyline points="3,7 23,7" />
          </g>
        </Key>
      ))}
      <Key name="scan">
        <path class="scan" d="M4 9h.1M10 6h.1M16 6h.1M22 8h.1" />
      </Key>
      <Key name="person">
        <Drawn content={personShape([13, 7], 6.5, false)} />
      </Key>
      <Key name="unexplained">
        <path class="occupied" d="M7 3h6v4h6v5H7z" />
      </Key>
      {[...kinds].map((kind) => (
        <Key key={kind} name={ZONE_NAMES[kind]}>
          <rect class={`site-${kind}`} x="1" y="1" width="24" height="12" fill={hatchFill('key', kind)} />
        </Key>
      ))}
    </ul>
  );
}
