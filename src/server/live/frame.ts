import { fromFrame, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { scanPoints } from '../../../safety/monitor/scan.ts';
import { soundReading } from '../../../safety/monitor/sensors.ts';
import { loadPose } from '../../../safety/plan/body.ts';
import { forcesIn } from '../../../safety/plan/terms.ts';
import { isFresh } from '../../../safety/rules/readiness.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { RecordOf } from '../../log/records/record.ts';
import type { Bridge } from '../../runtime/bridge.ts';
import type { PermittedView } from '../../runtime/context/view.ts';
import type { Fleet } from '../../runtime/fleet/fleet.ts';
import { stateOf } from '../../runtime/fleet/member.ts';
import type { Frame } from '../contract.ts';

const MAX_RETURNS = 360;

const millimetres = (value: number): number => Math.round(value * 1000) / 1000;

function onMap(pose: Pose | undefined, points: readonly Point[]): Point[] {
  if (!pose) return [];
  const stride = Math.ceil(points.length / MAX_RETURNS);
  return points
    .filter((_, index) => index % stride === 0)
    .map((point) => fromFrame(pose, point).map(millimetres) as Point);
}

/** The robot at this moment, from its own readings alone. */
export function frameOf(
  { journal: { world }, robot, twin }: Bridge,
  permit: RecordOf<'permit'> | undefined,
  view: string,
): Frame {
  const { policy } = world.site;
  const { readings, snapshot, objection } = robot.telemetry();
  const { now } = readings;
  const { base, arm, force } = snapshot;
  const scan = soundReading(readings, 'scan');
  const { load } = world;
  return {
    view,
    time: Date.now(),
    now,
    age: base ? now - base.at : null,
    stale: !base || !isFresh(now - base.at, policy.maxReadingAge),
    paused: twin?.tempo.paused ?? false,
    ...(base && { pose: base.pose, speed: base.speed, turnRate: base.turnRate }),
    ...(arm && { arm: { extension: arm.extension, lift: arm.lift, opening: arm.opening } }),
    ...(load && {
      load: {
        ...load,
        ...(base && arm && { pose: poseFromFrame(base.pose, loadPose(world.robot, load, arm.extension)) }),
      },
    }),
    scan: onMap(base?.pose, scan ? scanPoints(scan, scan.rangeMax) : []),
    people: onMap(base?.pose, soundReading(readings, 'people')?.positions ?? []),
    ...(force && { forces: { push: force.push, grip: arm?.gripForce ?? 0, lift: force.lift } }),
    caps: (permit && forcesIn(permit.terms)) ?? {
      push: policy.maxForce.probe,
      grip: policy.maxForce.grip,
      lift: policy.maxForce.lift,
    },
    ...(permit && { permit: permit.seq }),
    ...(objection && { objection }),
  };
}

export function fleetIn({ members, traffic }: Fleet): Frame['fleet'] {
  return members.map((member) => {
    const { id, executor } = member;
    const { load, space = [] } = stateOf(member);
    return {
      id,
      pose: executor.snapshot().readings.base?.pose.map(millimetres) as Pose | undefined,
      isLoaded: load !== undefined,
      space: space.map(({ from, to, radius }) => ({
        from: from.map(millimetres) as Point,
        to: to.map(millimetres) as Point,
        radius: millimetres(radius),
      })),
      waitsFor: traffic.waitsFor(id),
    };
  });
}

/** Only the load and the monitor's words can name a carton. */
export function permittedFrame(frame: Frame, view: PermittedView): Frame {
  return { ...frame, ...view.redact({ load: frame.load, objection: frame.objection }) };
}
