import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Box, boxOf, grow, overlaps, rectangle } from '../../../safety/geometry/plane.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { fixturesOf } from '../../../safety/space/racks.ts';
import { type Label, labelShapes, type Named, placeLabels } from '../../audit/drawing/labels.ts';
import { placeOutline, pointList } from '../../audit/drawing/shapes.ts';
import { zoneName } from '../../audit/drawing/site.ts';
import { chosenCarton, may, partOfState } from '../store.ts';

/** More names than this would find no room anyway. */
const MAX_NAMED = 200;
const twin = partOfState('twin');
const TINTS = new Set(['red', 'green', 'blue', 'yellow', 'white', 'black']);

export function tintOf(color: string | undefined): string {
  return color !== undefined && TINTS.has(color) ? `tint-${color}` : '';
}

function CartonShape({ carton, isBolted }: { carton: Carton; isBolted: boolean }): JSX.Element {
  const { id, pose, size, color } = carton;
  const corners = rectangle(pose, size);
  return (
    <g data-carton={id}>
      <polygon class={`carton ${tintOf(color)}`} points={pointList(corners)} />
      {isBolted && <path class="bolts" d={`M${corners[0]} ${corners[2]}M${corners[1]} ${corners[3]}`} />}
    </g>
  );
}

/** What the picker believes to stand on the floor, and on the twin what was dropped there. */
export function Things({ site, cartons }: { site: Site; cartons: readonly Carton[] }): JSX.Element {
  const isInviting = chosenCarton.value !== undefined && may('submitIntent');
  return (
    <g>
      {site.bays.map(({ id, pose, size }) => (
        <polygon
          key={id}
          data-bay={id}
          class={isInviting ? 'bay inviting' : 'bay'}
          points={pointList(rectangle(pose, size))}
        />
      ))}
      {twin.value?.dropped.map(({ id, polygon }) => (
        <polygon key={id} class="dropped" points={pointList(polygon)} />
      ))}
      {cartons.map((carton) => (
        <CartonShape key={carton.id} carton={carton} isBolted={twin.value?.bolted.includes(carton.id) ?? false} />
      ))}
    </g>
  );
}

interface LabelProps {
  site: Site;
  cartons: readonly Carton[];
  view: Box;
  height: number;
}

/** As last drawn, since a click on a bay's name means the bay. */
export const shownLabels = signal<readonly Label[]>([]);

const NONE: readonly Carton[] = [];

/** Names keep their size on screen, so more of them find room as one zooms in. */
export function Labels({ site, cartons, view, height }: LabelProps): JSX.Element {
  const frame = [view.minX, view.minY, view.maxX, view.maxY];
  const few = <T,>(things: readonly T[], none: readonly T[] = []): readonly T[] =>
    things.length <= MAX_NAMED ? things : none;
  const near = grow(view, 1);
  const isNear = ({ pose: [x, y] }: Carton): boolean =>
    x > near.minX && x < near.maxX && y > near.minY && y < near.maxY;
  const named = useMemo(() => few(cartons.filter(isNear), NONE), [cartons, ...frame]);
  const dropped = twin.value?.dropped;
  const labels = useMemo(() => {
    const isInView = ({ outline }: Named): boolean => overlaps(boxOf(outline), view);
    const fixtures = fixturesOf(site).map(({ id, polygon }) => ({ name: id, outline: polygon, isSmall: false }));
    const things = [
      ...[...site.bays, ...named].map(({ id, pose, size }) => ({
        name: id,
        outline: rectangle(pose, size),
        isSmall: true,
      })),
      ...(site.places ?? []).map(({ id, pose }) => ({ name: id, outline: placeOutline(pose), isSmall: true })),
      ...(dropped ?? []).map(({ polygon }) => ({ name: 'obstacle', outline: polygon, isSmall: true })),
      ...site.zones.map((zone) => ({ name: zoneName(zone), outline: zone.polygon, isSmall: false })),
      ...few(fixtures.filter(isInView)),
    ];
    shownLabels.value = placeLabels(things.filter(isInView), height, view);
    return { __html: labelShapes(shownLabels.peek()).join('') };
  }, [site, named, dropped, height, ...frame]);
  return <g class="labels" dangerouslySetInnerHTML={labels} />;
}
