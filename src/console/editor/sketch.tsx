import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { fromFrame, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Rack, Site } from '../../../safety/schema/site.ts';
import { labelShapes, placeLabels } from '../../audit/drawing/labels.ts';
import { outlinesPath } from '../../audit/drawing/moving.ts';
import { placedAt, pointList, robotShape } from '../../audit/drawing/shapes.ts';
import type { SiteDraft } from '../../server/contract.ts';
import { Ground } from '../map/ground.tsx';
import { camera, inView, Layer, labelHeight, Surface, viewBox, ZoomTools } from '../map/surface.tsx';
import { robot } from '../store.ts';
import { change, checked, chosenShape, corners, pointer, tap, tool } from './draft.ts';
import { LISTS, outlineOf, snapped } from './shapes.ts';

const KEYS = { Enter: () => tap(camera.value.centre), Delete: () => change(undefined) };
const PROMPTS = {
  choose: 'Click a rack, bay or zone to change it.',
  move: 'Click where its centre is to be.',
  racks: 'Click two opposite corners of the rack.',
  bays: 'Click two opposite corners of the bay.',
  zones: 'Click each corner, and the last one twice. Two corners make a rectangle.',
};

function hover(point: Point): void {
  pointer.value = snapped(point);
}

/** An arrow out of the open face. */
function facePath({ pose, size: [, depth] }: Rack): string {
  const tip = (side: number, out: number): Point => fromFrame(pose, [side, depth / 2 + out]);
  return `M${pointList([tip(-0.2, 0.1), tip(0, 0.3), tip(0.2, 0.1)])}`;
}

/** What is being drawn, up to the pointer. With no pointer, Enter takes the middle of the view. */
function Pending(): JSX.Element | null {
  if (tool.value === 'choose') return null;
  const [[x, y], arm] = [camera.value.centre, 6 / camera.value.scale];
  const points = [...corners.value, ...(pointer.value ? [pointer.value] : [])];
  const [[ax, ay] = [x, y], [bx, by] = [ax, ay]] = points;
  const outline = points.length > 2 ? `M${pointList(points)}z` : `M${ax} ${ay}H${bx}V${by}H${ax}z`;
  return <path class="pending" d={`${outline}M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`} />;
}

function Coordinates(): JSX.Element {
  const [x, y] = pointer.value ?? snapped(camera.value.centre);
  return <output aria-label="Coordinates">{`x ${x.toFixed(2)} m, y ${y.toFixed(2)} m`}</output>;
}

export function Sketch({ site, draft }: { site: Site; draft: SiteDraft }): JSX.Element {
  const { cartons, findings = [] } = checked.value?.check ?? {};
  const drafted = useMemo((): Site => {
    const values = <T,>(entries: { value: T }[]): T[] => entries.map(({ value }) => value);
    return { ...site, racks: values(draft.racks), bays: values(draft.bays), zones: values(draft.zones) };
  }, [site, draft]);
  const stock = useMemo(() => outlinesPath(cartons?.map(({ pose, size }) => rectangle(pose, size)) ?? []), [cartons]);
  const named = LISTS.flatMap((list) =>
    draft[list].map(({ value }) => ({ name: value.id, outline: outlineOf(value), isSmall: list === 'bays' })),
  );
  const own = robot.value;
  return (
    <section class="map card" aria-label="Drawing">
      <div class="stage">
        <Surface
          label="Site drawing. Arrows pan, plus and minus zoom, and Enter clicks the middle"
          look={tool.value === 'choose' ? '' : 'aiming'}
          keys={KEYS}
          tap={tap}
          hover={hover}
        >
          <Ground site={drafted} viewBox={viewBox.value} />
          <Layer>
            {own && <g transform={placedAt(own.pose)} dangerouslySetInnerHTML={{ __html: robotShape(own).text }} />}
            <path class="carton" d={stock} />
            <path class="face" d={drafted.racks?.map(facePath).join('')} />
            {chosenShape.value && <polygon class="selected" points={pointList(outlineOf(chosenShape.value))} />}
            {findings.map(
              ({ at, severity }, index) =>
                at && <circle key={index} class={`finding ${severity}`} cx={at[0]} cy={at[1]} r={labelHeight.value} />,
            )}
            <g
              class="labels"
              dangerouslySetInnerHTML={{
                __html: labelShapes(placeLabels(named, labelHeight.value, inView.value)).join(''),
              }}
            />
          </Layer>
          <Layer>
            <Pending />
          </Layer>
        </Surface>
      </div>
      <footer>
        <Coordinates />
        <span class="hint">{PROMPTS[tool.value]}</span>
        <div class="tools">
          <ZoomTools />
        </div>
      </footer>
    </section>
  );
}
