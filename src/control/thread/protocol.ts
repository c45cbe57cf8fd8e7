import type { CameraView, Telemetry } from '../../../adapters/ports/executor.ts';
import type { Incident } from '../../../adapters/ports/incident.ts';
import type { Effect, Sighting } from '../../../adapters/ports/robot.ts';
import type { ConnectOptions, RosDescription } from '../../../adapters/ros/connect.ts';
import type { StatePatch } from '../../../adapters/threads/state-mirror.ts';
import type { Capsule } from '../../../safety/fleet/capsule.ts';
import type { Neighbour } from '../../../safety/fleet/neighbours.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import type { Abilities } from '../../../safety/schema/abilities.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';

/** The counters that the main thread raises in shared memory. */
export const [STOPS, HEARTBEATS] = [0, 1];

export type Address = Omit<ConnectOptions, 'clock' | 'dial'>;

export interface Connected {
  abilities: Abilities;
  description: RosDescription;
  warnings: string[];
}

export interface Assignment {
  site: Site;
  robot: RobotSpec;
  counters: Int32Array;
  /** The memory of a `Latest<Status>`. */
  status: SharedArrayBuffer;
}

/** Published on every tick. */
export interface Status extends Telemetry {
  isConnected: boolean;
}

/** A permit that the authority has redeemed, on its way to the robot. */
export interface Dispatch {
  /** Rises with each. */
  serial: number;
  terms: Terms;
  state: StatePatch;
  /** How many alarms the main thread had heard when it sent this. */
  alarms: number;
}

export interface Alarm {
  kind: 'stray' | 'lost';
  message: string;
}

/** What the control thread says unasked. */
export type Notice = Alarm | { kind: 'incident'; incident: Incident };

/** What the main thread asks of the control thread. */
export interface ControlApi {
  /** `resumed` is given if an earlier thread died: what the robot was found able to do then. */
  connect(address: Address, resumed?: Abilities): Promise<Connected>;
  assign(assignment: Assignment): void;
  watch(haltsStrays: boolean): void;
  observe(seconds: number): Promise<Sighting>;
  execute(dispatch: Dispatch): Promise<Effect>;
  grant(issuedAt: number, space: readonly Capsule[]): void;
  steer(twist: Twist | undefined): void;
  meet(neighbours: readonly Neighbour[]): void;
  stop(reason: string): void;
  camera(): Promise<CameraView>;
  close(): Promise<void>;
}
