import { Markup, markup } from './markup.ts';

/** A page overrides each of these with the CSS variable `--site-NAME`. */
const COLOURS = {
  floor: '#fbfaf7',
  ink: '#22272e',
  wall: '#565f6b',
  obstacle: '#c3c9d1',
  unknown: '#e1e3e6',
  keepout: '#c4372c',
  limit: '#b07a00',
  restricted: '#7a4cb5',
  approval: '#0b7f86',
  people: '#5d7f26',
  bay: '#1c7a48',
  carton: '#dcae6e',
  robot: '#1f5fc4',
} as const;

type Colour = keyof typeof COLOURS;

/** One tile of 10 × 10 for each kind of zone, so that they differ without colour too. */
const HATCHES = {
  keepout: 'M0 0L10 10M10 0L0 10',
  limit: 'M-1 9L1 11M0 0L10 10M9 -1L11 1',
  restricted: 'M0 5H10M5 0V10',
  approval: 'M0 5H10',
  people: 'M4 4H6V6H4Z',
} as const;

export type Hatch = keyof typeof HATCHES;

const PAINTS = {
  floor: { fill: 'floor', stroke: 'wall' },
  wall: { fill: 'wall' },
  unknown: { fill: 'unknown' },
  obstacle: { fill: 'obstacle', stroke: 'wall' },
  bay: { stroke: 'bay' },
  carton: { fill: 'carton', stroke: 'ink' },
  robot: { fill: 'robot', stroke: 'ink' },
  heading: { fill: 'floor' },
  label: { fill: 'ink', stroke: 'floor' },
  scale: { stroke: 'ink' },
  keepout: { stroke: 'keepout' },
  limit: { stroke: 'limit' },
  restricted: { stroke: 'restricted' },
  approval: { stroke: 'approval' },
  people: { stroke: 'people' },
} satisfies Record<string, { fill?: Colour; stroke?: Colour }>;

export type Paint = keyof typeof PAINTS;

function coloursOf(name: Paint): [string, Colour][] {
  return Object.entries(PAINTS[name]) as [string, Colour][];
}

/** The class, and the same colours as attributes for a viewer that knows no CSS variables. */
export function paint(name: Paint): Markup {
  const colours = coloursOf(name).map(([property, colour]) => markup` ${property}="${COLOURS[colour]}"`);
  if (name === 'label') return markup`class="site-label"${colours} stroke-width="3" paint-order="stroke"`;
  const dashes = name === 'bay' && markup` stroke-width="2" stroke-dasharray="5 3"`;
  return markup`class="site-${name}"${colours}${dashes} vector-effect="non-scaling-stroke"`;
}

/** The drawing holds this style sheet. A page that forbids inline styles can serve it instead. */
export const SITE_CSS: string = (Object.keys(PAINTS) as Paint[])
  .map((name) => {
    const rules = coloursOf(name).map(([property, colour]) => `${property}:var(--site-${colour},${COLOURS[colour]})`);
    return `.site-${name}{${rules.join(';')}}`;
  })
  .join('');

export const hatchFill = (id: string, hatch: Hatch): string => `url(#${id}-${hatch})`;

export function definitions(id: string, tile: number, hasStyle: boolean): Markup {
  const patterns = Object.entries(HATCHES).map(
    ([name, path]) =>
      markup`<pattern id="${id}-${name}" width="${tile}" height="${tile}" viewBox="0 0 10 10" patternUnits="userSpaceOnUse"><path class="site-${name}" stroke="${COLOURS[name as Hatch]}" fill="none" stroke-width="0.9" opacity="0.6" d="${path}"/></pattern>`,
  );
  return markup`<defs>${hasStyle && markup`<style>${new Markup(SITE_CSS)}</style>`}${patterns}</defs>`;
}
