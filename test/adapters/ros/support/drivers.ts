// What real drivers and simulators do, put on the stand-in robot.
import { every } from '../../../../adapters/ros/clock.ts';
import { fromPose } from '../../../../adapters/ros/sense/transform.ts';
import { toStamp } from '../../../../adapters/ros/wire/dialect.ts';

/** Changes each message of a topic on its way to the bridge. `false` drops it. */
export function onTopic({ proxy }, name, change) {
  const earlier = proxy.rewrite.down;
  proxy.rewrite.down = (frame, connection) => {
    if (earlier?.(frame, connection) === false) return false;
    return frame.op !== 'publish' || frame.topic.replace(/^\/?/, '/') !== name || change(frame.msg) !== false;
  };
}

/** `change` takes a range and its beam's angle in degrees, and gives the range to publish. */
export function onBeams(rig, change) {
  onTopic(rig, '/scan', (scan) => {
    const degrees = (beam) => Math.round(((scan.angle_min + beam * scan.angle_increment) * 180) / Math.PI);
    scan.ranges = scan.ranges.map((range, beam) => change(range, degrees(beam)));
  });
}

export function onGuardStatus(rig, change) {
  onTopic(rig, '/pickbridge/status', (message) => {
    const status = JSON.parse(message.data);
    change(status);
    message.data = JSON.stringify(status);
  });
}

export function edge(version, parent, child, pose = [0, 0, 0]) {
  const { position: translation, orientation: rotation } = fromPose(pose);
  return {
    header: { stamp: toStamp(1, version), frame_id: parent },
    child_frame_id: child,
    transform: { translation, rotation },
  };
}

/** A node that has latched its transform before the scanner's was. */
export function earlierStaticPublisher({ robot: { graph } }) {
  const transforms = [edge(graph.version, 'base_link', 'imu')];
  graph.advertise('/imu_mount', '/tf_static', 'tf2_msgs/TFMessage', true)(() => ({ transforms }));
}

/** Another client of rosbridge, which stays subscribed. */
export function otherClient({ robot }, ...topics) {
  const client = robot.accept({ send: () => {}, backlog: () => 0, close: async () => {} });
  for (const topic of topics) client.frame(JSON.stringify({ op: 'subscribe', topic }));
}

/** As under `use_sim_time` on ROS 2: the robot's time is on `/clock`, and rosapi tells the time of day. */
export function simulatedTime({ robot: { graph }, clock, robotClock }, period = 0.02) {
  const robotTime = graph.services.get('/rosapi/get_time');
  const publish = graph.advertise('/gazebo', '/clock', 'rosgraph_msgs/Clock');
  every(robotClock, period, () => publish(() => ({ clock: robotTime().time })));
  graph.services.set('/rosapi/get_time', () => ({ time: toStamp(1_800_000_000 + clock.now(), graph.version) }));
}

export function withParameters({ robot: { graph } }, values) {
  const earlier = graph.services.get('/rosapi/get_param');
  graph.services.set('/rosapi/get_param', (request) =>
    request.name in values ? { value: JSON.stringify(values[request.name]) } : earlier(request),
  );
}
