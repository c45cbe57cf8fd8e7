import { z } from 'zod';
import { serve } from '../../../adapters/ros/sim/action-servers.ts';
import { Graph } from '../../../adapters/ros/sim/graph.ts';
import { serveRosapi } from '../../../adapters/ros/sim/rosapi.ts';
import { describeRobot } from '../../../adapters/ros/sim/site-topics.ts';
import { readingPublisher } from '../../../adapters/ros/sim/topics.ts';
import { TYPES } from '../../../adapters/ros/wire/dialect.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import type { Client } from './client.ts';
import type { Goals } from './goals.ts';
import { type GateSetting, NAVIGATION, VERDICTS } from './setting.ts';

const NODE = '/pickbridge';
const IMAGE = '/camera/image_raw';

const anything = (message: unknown): object | undefined => z.looseObject({}).safeParse(message).data;

/** The ROS graph that one client sees. It is that client's alone, so nothing that it publishes reaches anyone. */
export class Picture {
  readonly graph: Graph;
  /** The topics and services that lead to goals, and so may be used. */
  readonly open: ReadonlySet<string>;
  readonly publishVerdict: (build: () => object) => void;
  readonly #client: Client;
  readonly #publish: (readings: Readings) => void;
  readonly #reportGoals: (() => void) | undefined;

  constructor(client: Client, goals: Goals, { version, profile, dial }: GateSetting) {
    const { bridge } = client.station;
    const { robot } = bridge.journal.world;
    const graph = new Graph(version);
    const robotTime = (): number => Date.now() / 1000;
    const names = {
      '/odom': profile.base.odometry,
      '/scan': profile.scan.topic,
      '/battery_state': profile.battery.topic,
    };
    const { action, type, field, topic } = NAVIGATION[version];
    this.graph = graph;
    this.#client = client;
    serveRosapi(graph, robotTime);
    describeRobot(graph, bridge.site, robot);
    this.#publish = readingPublisher(
      graph,
      bridge.robot.abilities.people,
      robot.poseError,
      (at) => robotTime() + at - bridge.robot.now(),
      names,
    );
    // A real camera's image is the robot's own to give.
    if (dial || !client.station.view(client.identity).grant.cameras.includes('image')) graph.topics.delete(IMAGE);
    this.publishVerdict = graph.advertise(NODE, VERDICTS, TYPES.text);
    graph.subscribe(
      NODE,
      profile.base.command,
      profile.base.stamped ? TYPES.twistStamped : TYPES.twist,
      anything,
      () => {},
    );
    graph.subscribe(NODE, topic, 'geometry_msgs/PoseStamped', anything, (goal) => goals.start(goal));
    const served = serve(action, type, (goal, handle) => goals.start(Object(goal)[field], handle), {
      graph,
      robotTime,
    });
    this.#reportGoals = version === 1 ? served.report : undefined;
    this.open = new Set([topic, `${action}/goal`, `${action}/cancel`, `${action}/_action/cancel_goal`]);
  }

  /** Publishes what the robot senses now, as far as the client's context allows. */
  update(): void {
    const { station, identity } = this.#client;
    const view = station.view(identity);
    const { readings, snapshot } = station.bridge.robot.telemetry();
    const { camera } = readings;
    const isShown = camera && view.grant.cameras.includes('detections');
    this.#publish({
      ...readings,
      base: snapshot.base,
      camera: isShown ? { ...camera, cartons: view.cartons(camera.cartons) } : undefined,
    });
    this.#reportGoals?.();
  }
}
