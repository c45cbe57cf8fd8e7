import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { rectangle, wrapAngle } from '../../../safety/geometry/plane.ts';
import { fingertip, loadOutline, STOWED } from '../../../safety/plan/body.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import { scanPath } from '../../audit/drawing/moving.ts';
import { pointList, robotShape } from '../../audit/drawing/shapes.ts';
import type { Frame } from '../../server/contract.ts';
import { frame, robot } from '../store.ts';
import { Drawn } from './drawn.tsx';
import { FleetMarks } from './fleet.tsx';
import { People } from './people.tsx';
import { ARROWHEAD } from './step-marks.tsx';

/** On a large site the robot is a speck, so a ring and an arrowhead of a fixed size mark it. */
const SPECK_PIXELS = 8;
const RING_PIXELS = 20;

function Arm({ spec, extension }: { spec: RobotSpec; extension: number }): JSX.Element {
  const { width } = spec.arm;
  return (
    <g class="arm">
      <polygon points={pointList(rectangle(fingertip(spec, extension / 2), [extension, width]))} />
      <polygon points={pointList(rectangle(fingertip(spec, extension - width / 4), [width / 2, 2 * width]))} />
    </g>
  );
}

function Robot({ spec, pose, now, pixel }: { spec: RobotSpec; pose: Pose; now: Frame; pixel: number }): JSX.Element {
  // Unwrapped, so that the transition between two frames turns the short way.
  const yaw = useRef(pose[2]);
  yaw.current += wrapAngle(pose[2] - yaw.current);
  const extension = now.arm?.extension ?? 0;
  const radius = Math.max(...spec.footprint.map((corner) => Math.hypot(...corner)));
  return (
    <g class="robot" style={{ transform: `translate(${pose[0]}px, ${pose[1]}px) rotate(${yaw.current}rad)` }}>
      <circle class="halo" r={Math.max(1.35 * radius, RING_PIXELS * pixel)} />
      <Drawn content={robotShape(spec)} />
      {radius < SPECK_PIXELS * pixel && <path class="pointer" d={ARROWHEAD} transform={`scale(${1.3 * pixel})`} />}
      {extension > STOWED && <Arm spec={spec} extension={extension} />}
      {now.load && <polygon class="carton load" points={pointList(loadOutline(spec, now.load, extension))} />}
    </g>
  );
}

/** All that changes with every frame. */
export function Live({ site, pixel }: { site: Site; pixel: number }): JSX.Element | null {
  const now = frame.value;
  if (!now || !robot.value) return null;
  return (
    <g>
      {now.fleet && <FleetMarks site={site} fleet={now.fleet} chosen={robot.value.id} pixel={pixel} />}
      <path class="scan" d={scanPath(now.scan)} />
      <People site={site} at={now.people} pixel={pixel} />
      {now.pose && <Robot spec={robot.value} pose={now.pose} now={now} pixel={pixel} />}
    </g>
  );
}
