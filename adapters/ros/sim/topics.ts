import { ORIGIN, poseFromFrame, poseIntoFrame } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { BatteryReading, Detection, Readings, ScanReading, Sensor } from '../../../safety/schema/readings.ts';
import { COLOR_LABEL, FINGERTIP } from '../sense/convert.ts';
import { fromPose } from '../sense/transform.ts';
import { TYPES, toStamp, twist } from '../wire/dialect.ts';
import { CARTON_HEIGHT, renderCamera } from './camera.ts';
import type { Graph } from './graph.ts';

export const JOINTS = { extension: 'extension_joint', lift: 'lift_joint', gripper: 'gripper_joint' } as const;

const NODE = '/picker';
const BASE = 'base_link';
const PERSON = { x: 0.5, y: 0.5, z: 1.7 };
const MARKER = { x: 0.02, y: 0.02, z: 0.02 };
const NO_COVARIANCE: number[] = new Array(36).fill(0);

/** Publishes the twin's readings as the generic picker's topics. `toRobotTime` turns the twin's time into a stamp, and `names` renames topics. */
export function readingPublisher(
  graph: Graph,
  hasPeopleFeed: boolean,
  poseError: number,
  toRobotTime: (at: number) => number,
  names: Record<string, string | undefined> = {},
): (readings: Readings) => void {
  const { version } = graph;
  const header = (at: number, frame: string): object => ({
    ...(version === 1 && { seq: 0 }),
    stamp: toStamp(toRobotTime(at), version),
    frame_id: frame,
  });
  const edge = (at: number, parent: string, child: string, pose: Pose): object => {
    const { position: translation, orientation: rotation } = fromPose(pose);
    return {
      transforms: [{ header: header(at, parent), child_frame_id: child, transform: { translation, rotation } }],
    };
  };
  const detections = (at: number, list: object[]): object => ({
    header: header(at, BASE),
    detections: list.map((detection) => ({ header: header(at, BASE), ...detection })),
  });

  const advertise = (topic: string, type: string, latch = false): ((build: () => object) => void) =>
    graph.advertise(NODE, names[topic] ?? topic, type, latch);
  const publish = {
    tf: advertise('/tf', TYPES.tf),
    staticTf: advertise('/tf_static', TYPES.tf, true),
    odometry: advertise('/odom', TYPES.odometry),
    scan: advertise('/scan', TYPES.scan),
    joints: advertise('/joint_states', TYPES.joints),
    force: advertise('/wrist_force', TYPES.force),
    cartons: advertise('/detections/cartons', TYPES.detections),
    people: hasPeopleFeed ? advertise('/detections/people', TYPES.detections) : undefined,
    battery: advertise('/battery_state', TYPES.battery),
    image: advertise('/camera/image_raw', TYPES.image),
  };

  // Of x and of y, with the pose error as three standard deviations.
  const covariance = NO_COVARIANCE.map((_, index) => (index === 0 || index === 7 ? (poseError * poseError) / 9 : 0));
  let before: Readings = { now: 0 };
  let scannerPlaced = false;
  return (readings) => {
    const news = <S extends Sensor>(sensor: S): Readings[S] | undefined =>
      readings[sensor]?.at === before[sensor]?.at ? undefined : readings[sensor];
    const [base, scan, arm, force] = [news('base'), news('scan'), news('arm'), news('force')];
    const [camera, people] = [news('camera'), news('people')];
    const { battery } = readings;
    if (battery && Math.floor(battery.at) !== Math.floor(before.battery?.at ?? -1))
      publish.battery(() => ({ header: header(battery.at, BASE), ...batteryState(battery) }));
    before = readings;
    if (base !== undefined) {
      const { at, pose, odometry } = base;
      const frame = odometry ? 'odom' : 'map';
      if (odometry) publish.tf(() => edge(at, 'map', frame, poseFromFrame(pose, poseIntoFrame(odometry, ORIGIN))));
      publish.tf(() => edge(at, frame, BASE, odometry ?? pose));
      publish.odometry(() => ({
        header: header(at, frame),
        child_frame_id: BASE,
        pose: { pose: fromPose(odometry ?? pose), covariance: odometry ? NO_COVARIANCE : covariance },
        twist: { twist: twist(base.speed, base.turnRate), covariance: NO_COVARIANCE },
      }));
    }
    if (scan !== undefined) {
      if (!scannerPlaced) publish.staticTf(() => edge(scan.at, BASE, 'laser', scan.origin));
      scannerPlaced = true;
      publish.scan(() => ({ header: header(scan.at, 'laser'), ...laserScan(scan) }));
    }
    if (arm !== undefined) {
      publish.joints(() => ({
        header: header(arm.at, ''),
        name: Object.values(JOINTS),
        position: Float64Array.of(arm.extension, arm.lift, arm.opening),
        velocity: new Float64Array(),
        effort: Float64Array.of(0, 0, arm.gripForce ?? Number.NaN),
      }));
    }
    if (force !== undefined) {
      const wrench = { force: { x: force.push, y: 0, z: force.lift }, torque: { x: 0, y: 0, z: 0 } };
      publish.force(() => ({ header: header(force.at, BASE), wrench }));
    }
    if (people !== undefined) {
      const person = ([x, y]: [number, number]): object => box('', ['person'], [x, y, 0], 0, PERSON);
      publish.people?.(() => detections(people.at, people.positions.map(person)));
    }
    if (camera !== undefined) {
      const { fingertip } = camera;
      const marker = fingertip === undefined ? [] : [box(FINGERTIP, [FINGERTIP], [fingertip, 0, 0], 0, MARKER)];
      publish.cartons(() => detections(camera.at, [...camera.cartons.map(carton), ...marker]));
      publish.image(() => ({ header: header(camera.at, BASE), ...renderCamera(readings) }));
    }
  };
}

function batteryState({ charge, isCharging }: BatteryReading): object {
  const unmeasured = ['voltage', 'temperature', 'current', 'charge', 'capacity', 'design_capacity'];
  return {
    ...Object.fromEntries(unmeasured.map((field) => [field, Number.NaN])),
    percentage: charge,
    power_supply_status: isCharging ? 1 : 2,
    present: true,
  };
}

function laserScan({ angleMin, angleStep, rangeMax, ranges }: ScanReading): object {
  return {
    angle_min: angleMin,
    angle_max: angleMin + angleStep * (ranges.length - 1),
    angle_increment: angleStep,
    time_increment: 0,
    scan_time: 0,
    range_min: 0,
    range_max: rangeMax,
    ranges: Float32Array.from(ranges),
    intensities: new Float32Array(),
  };
}

function carton({ id, pose, elevation, size: [x, y], color }: Detection): object {
  const labels = color === undefined ? [id] : [id, `${COLOR_LABEL}${color}`];
  return box(id, labels, pose, elevation, { x, y, z: CARTON_HEIGHT });
}

/** Both dialects get the vision_msgs layout with text ids, since Noetic's integers cannot name every carton. */
function box(id: string, labels: string[], pose: Pose, elevation: number, size: typeof PERSON): object {
  const center = fromPose(pose, elevation + size.z / 2);
  const results = labels.map((label) => ({
    hypothesis: { class_id: label, score: 1 },
    pose: { pose: center, covariance: NO_COVARIANCE },
  }));
  return { results, bbox: { center, size }, id };
}
