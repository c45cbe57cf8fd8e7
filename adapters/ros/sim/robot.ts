import { randomInt } from 'node:crypto';
import type { Readings } from '../../../safety/schema/readings.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import { type RobotLink, TICK } from '../../ports/link.ts';
import { type Cancel, type Clock, every, systemClock } from '../clock.ts';
import type { RosVersion } from '../wire/dialect.ts';
import type { Socket, SocketEvents } from '../wire/socket.ts';
import { type ServerOptions, serve, serveControllers } from './action-servers.ts';
import { BridgeClient } from './client.ts';
import { Controllers } from './controllers.ts';
import { type ActionServer, Graph } from './graph.ts';
import { LEASE_TIMEOUT, SimGuard } from './guard.ts';
import { serveRosapi } from './rosapi.ts';
import { readingPublisher } from './topics.ts';

/** A process that fell further behind skips the time, as if the world had paused with it. */
const MAX_STEPS_AT_ONCE = 3;

export interface SimRobotOptions {
  /** The twin. It is stepped from here, and by nobody else. */
  body: RobotLink;
  robot: RobotSpec;
  version: RosVersion;
  guard: boolean;
  leaseTimeout?: number;
  clock?: Clock;
  /** The robot's ROS time at the start, in seconds. The default is the time of day. */
  epoch?: number;
  /** A robot whose twin shares its floor with this one's. The first of a floor steps them all. */
  beside?: SimRobot;
}

/** The twin as a ROS robot that runs in the clock's time, behind a rosbridge. */
export class SimRobot {
  readonly graph: Graph;
  readonly controllers: Controllers;
  /** Each is called after the twin has stepped. */
  readonly afterStep: (() => void)[];
  private readonly serverOptions: ServerOptions;
  private readonly guard?: SimGuard;
  private readonly clock: Clock;
  private readonly stopTimer: Cancel;
  /** The clock's time at which the twin's own read zero. */
  private readonly time: { twinZero: number };
  /** All robots of its floor, itself included. */
  private readonly fleet: SimRobot[];
  private readonly publish: (readings: Readings) => void;
  private stepping?: Promise<void>;

  constructor(private readonly options: SimRobotOptions) {
    const { body, robot, version, clock = systemClock, epoch = Date.now() / 1000 } = options;
    const graph = new Graph(version);
    const controllers = new Controllers(body, clock, graph, robot);
    [this.graph, this.controllers, this.clock] = [graph, controllers, clock];
    this.time = options.beside?.time ?? { twinZero: clock.now() - body.read().now };
    this.fleet = options.beside?.fleet ?? [];
    this.fleet.push(this);
    const toEpoch = epoch - clock.now();
    const robotTime = (): number => toEpoch + clock.now();
    serveRosapi(graph, robotTime);
    this.serverOptions = { graph, controllers, body, robotTime };
    this.afterStep = serveControllers(this.serverOptions).map(({ report }) => report);
    this.publish = readingPublisher(
      graph,
      body.abilities.people,
      robot.poseError,
      (at) => toEpoch + this.time.twinZero + at,
    );
    const guardOptions = { leaseTimeout: options.leaseTimeout ?? LEASE_TIMEOUT, firstBeat: randomInt(1e9) };
    this.guard = options.guard ? new SimGuard({ graph, controllers, body, robot, clock, ...guardOptions }) : undefined;
    this.stopTimer = every(clock, TICK / 2, () => {
      this.guard?.pulse();
      if (options.beside) return;
      this.stepping ??= this.catchUp().then((stepped) => {
        this.stepping = undefined;
        if (stepped) for (const robot of this.fleet) robot.report();
      });
    });
  }

  /** Serves one of the robot's own actions, which the guard, if there is one, has in `--cancel-actions`. */
  addServer(name: string, type: string, server: ActionServer): void {
    const served = serve(name, type, server, this.serverOptions);
    this.afterStep.push(served.report);
    this.guard?.servers.add(name, served);
  }

  accept(socket: Socket): SocketEvents {
    return new BridgeClient(this.graph, socket, this.clock);
  }

  async stop(): Promise<void> {
    this.stopTimer();
    await this.stepping;
  }

  private report(): void {
    this.publish(this.options.body.read());
    for (const call of this.afterStep) call();
  }

  private async catchUp(): Promise<boolean> {
    // A timer that fires a hair early must not put its step off until the next one.
    const behind = this.clock.now() - this.time.twinZero - this.options.body.read().now + TICK / 10;
    const due = Math.floor(behind / TICK);
    const steps = Math.min(due, MAX_STEPS_AT_ONCE);
    this.time.twinZero += (due - steps) * TICK;
    for (let step = 0; step < steps; step++) {
      for (const { controllers } of this.fleet) controllers.drive();
      await this.options.body.tick();
      for (const { controllers } of this.fleet) controllers.follow();
    }
    return steps > 0;
  }
}
