import type { JSX } from 'preact';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { outlinesPath } from '../../audit/drawing/moving.ts';
import { pointList, robotOutlines } from '../../audit/drawing/shapes.ts';
import type { Frame } from '../../server/contract.ts';
import { plain } from '../panels/parts.tsx';

type Member = NonNullable<Frame['fleet']>[number];

/** In pixels. */
const NAME_HEIGHT = 11;
/** With more robots than this, names show only once there are so many pixels to a metre. */
const NAMED = { always: 12, fromScale: 12 } as const;

/** One path for each width, to 5 cm, since a shape for each stretch would slow a large fleet's map. */
function Spaces({ members, kind }: { members: readonly Member[]; kind: string }): JSX.Element {
  const paths = new Map<number, string>();
  for (const { from, to, radius } of members.flatMap(({ space }) => space)) {
    const width = Math.ceil(40 * radius) / 20;
    paths.set(width, `${paths.get(width) ?? ''}M${pointList([from, to])}`);
  }
  return (
    <g class={kind}>
      {[...paths].map(([width, path]) => (
        <path key={width} d={path} stroke-width={width} />
      ))}
    </g>
  );
}

interface FleetProps {
  site: Site;
  fleet: readonly Member[];
  /** It is drawn elsewhere, with its arm. */
  chosen: string;
  pixel: number;
}

/** Every robot, the space that it holds, and a line to each that it waits for. */
export function FleetMarks({ site, fleet, chosen, pixel }: FleetProps): JSX.Element {
  const poses = new Map(fleet.map(({ id, pose }) => [id, pose]));
  const waits = fleet.flatMap(({ pose, waitsFor }) =>
    waitsFor.map((other) => (pose && poses.get(other) ? `M${pose.slice(0, 2)} ${poses.get(other)?.slice(0, 2)}` : '')),
  );
  const others = fleet.flatMap(({ id, pose, isLoaded }, index) => {
    const spec = site.robots[index];
    if (!pose || !spec || id === chosen) return [];
    const [body = [], heading = []] = robotOutlines(spec).map((outline) =>
      outline.map((point) => fromFrame(pose, point)),
    );
    return [{ body, heading, load: isLoaded ? `M${pose[0]} ${pose[1]}h.001` : '' }];
  });
  const named = fleet.length <= NAMED.always || 1 / pixel >= NAMED.fromScale ? fleet : [];
  return (
    <g>
      <Spaces kind="reserved" members={fleet.filter(({ waitsFor }) => waitsFor.length === 0)} />
      <Spaces kind="reserved waiting" members={fleet.filter(({ waitsFor }) => waitsFor.length > 0)} />
      <path class="waits" d={waits.join('')} />
      <path class="other site-robot" d={outlinesPath(others.map(({ body }) => body))} />
      <path class="site-heading" d={outlinesPath(others.map(({ heading }) => heading))} />
      <path class="loads" d={others.map(({ load }) => load).join('')} />
      {named.map(
        ({ id, pose }) =>
          pose && (
            <text
              key={id}
              class="robot-name"
              transform={`translate(${pose[0]} ${pose[1] + 0.6}) scale(${pixel} ${-pixel})`}
              font-size={NAME_HEIGHT}
            >
              {plain(id)}
            </text>
          ),
      )}
    </g>
  );
}
