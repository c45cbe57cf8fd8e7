import type { JSX } from 'preact';
import type { Site } from '../../../safety/schema/site.ts';
import { robotShape } from '../../audit/drawing/shapes.ts';
import type { Frame } from '../../server/contract.ts';
import { plain } from '../panels/parts.tsx';

type Member = NonNullable<Frame['fleet']>[number];

/** In pixels. */
const NAME_HEIGHT = 11;

function Space({ space, waitsFor }: Member): JSX.Element {
  return (
    <g class={waitsFor.length > 0 ? 'reserved waiting' : 'reserved'}>
      {space.map(({ from: [x1, y1], to: [x2, y2], radius }, index) => (
        <line key={index} x1={x1} y1={y1} x2={x2} y2={y2} stroke-width={2 * radius} />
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
  return (
    <g>
      {fleet.map((member) => (
        <Space key={member.id} {...member} />
      ))}
      <path class="waits" d={waits.join('')} />
      {fleet.map(({ id, pose, isLoaded }, index) => {
        const spec = site.robots[index];
        if (!pose || !spec) return null;
        return (
          <g key={id} data-robot={id} transform={`translate(${pose[0]} ${pose[1]})`}>
            {id !== chosen && (
              <g
                class="other"
                transform={`rotate(${(180 * pose[2]) / Math.PI})`}
                dangerouslySetInnerHTML={{ __html: robotShape(spec).text }}
              />
            )}
            {id !== chosen && isLoaded && <circle class="load" r="0.17" />}
            <text class="robot-name" transform={`translate(0 0.6) scale(${pixel} ${-pixel})`} font-size={NAME_HEIGHT}>
              {plain(id)}
            </text>
          </g>
        );
      })}
    </g>
  );
}
