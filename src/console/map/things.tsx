import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Box, boxOf, rectangle } from '../../../safety/geometry/plane.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { fixturesOf } from '../../../safety/space/racks.ts';
import { placeLabels } from '../../audit/drawing/labels.ts';
import { outlinesPath } from '../../audit/drawing/moving.ts';
import { placeOutline, pointList } from '../../audit/drawing/shapes.ts';
import { zoneName } from '../../audit/drawing/site.ts';
import type { StateView } from '../../server/contract.ts';
import { chosenCarton, may } from '../store.ts';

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
export function Things({ site, state, pixel }: { site: Site; state: StateView; pixel: number }): JSX.Element {
  const chosen = state.cartons.find(({ id }) => id === chosenCarton.value);
  return (
    <g>
      {site.bays.map(({ id, pose, size }) => (
        <polygon
          key={id}
          data-bay={id}
          class={chosen && may('submitIntent') ? 'bay inviting' : 'bay'}
          points={pointList(rectangle(pose, size))}
        />
      ))}
      {state.twin?.dropped.map(({ id, polygon }) => (
        <polygon key={id} class="dropped" points={pointList(polygon)} />
      ))}
      <path class="occupied" d={outlinesPath(state.occupied.map(({ polygon }) => polygon))} />
      {state.cartons.map((carton) => (
        <CartonShape key={carton.id} carton={carton} isBolted={state.twin?.bolted.includes(carton.id) ?? false} />
      ))}
      {chosen && (
        <circle class="chosen" cx={chosen.pose[0]} cy={chosen.pose[1]} r={Math.hypot(...chosen.size) / 2 + 5 * pixel} />
      )}
    </g>
  );
}

interface LabelProps {
  site: Site;
  state: StateView;
  view: Box;
  height: number;
}

/** Names keep their size on screen, so more of them find room as one zooms in. */
export function Labels({ site, state, view, height }: LabelProps): JSX.Element {
  const labels = useMemo(() => {
    const things = [
      ...[...site.bays, ...state.cartons].map(({ id, pose, size }) => ({
        name: id,
        outline: rectangle(pose, size),
        isSmall: true,
      })),
      ...(site.places ?? []).map(({ id, pose }) => ({ name: id, outline: placeOutline(pose), isSmall: true })),
      ...(state.twin?.dropped ?? []).map(({ polygon }) => ({ name: 'obstacle', outline: polygon, isSmall: true })),
      ...site.zones.map((zone) => ({ name: zoneName(zone), outline: zone.polygon, isSmall: false })),
      ...fixturesOf(site).map(({ id, polygon }) => ({ name: id, outline: polygon, isSmall: false })),
    ].filter(({ outline }) => {
      const box = boxOf(outline);
      return box.maxX > view.minX && box.minX < view.maxX && box.maxY > view.minY && box.minY < view.maxY;
    });
    return { __html: placeLabels(things, height, view).join('') };
  }, [site, state, height, view.minX, view.minY, view.maxX, view.maxY]);
  return <g class="labels" dangerouslySetInnerHTML={labels} />;
}
