import type { Permit } from '../../safety/authority.ts';
import type { Capsule } from '../../safety/fleet/capsule.ts';
import type { Neighbour } from '../../safety/fleet/neighbours.ts';
import type { Objection, Twist } from '../../safety/monitor/moment.ts';
import type { Abilities } from '../../safety/schema/abilities.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { Snapshot } from '../../safety/schema/state.ts';
import type { Incident } from './incident.ts';
import type { CameraImage, Effect, Sighting } from './robot.ts';

/** The robot at one moment, in full, for a live view. */
export interface Telemetry {
  /** As they may be relied on. */
  readings: Readings;
  snapshot: Snapshot;
  /** What the monitor said on the last tick of the action under way. */
  objection: Objection | undefined;
}

/** A real camera's last image, or else the readings from which one can be drawn. */
export type CameraView = { image: CameraImage | undefined } | { readings: Readings };

/** What can be known of a robot. Nothing here can move it, and all but `camera` answer at once. */
export interface RobotStatus {
  readonly id: string;
  readonly abilities: Abilities;
  /** The robot's clock, in seconds. */
  now(): number;
  /** The readings that the authority judges by. */
  snapshot(): { now: number; readings: Snapshot };
  telemetry(): Telemetry;
  /** False from the loss of the link until every reading flows again. */
  isConnected(): boolean;
  camera(): Promise<CameraView>;
}

/** Whom an executor tells of what happens outside any action. */
export interface Watcher {
  /** Something moved without a permit, and is being halted. Absent in shadow mode, where another program drives. */
  onStray?(what: string): void;
  onLost(message: string): void;
  /** Comes some seconds after the event, or as the executor closes. */
  onIncident?(incident: Incident): void;
  /** For a stepped clock: whether it is to run while no action or look moves it. Absent if it never is. */
  mayIdle?(): boolean;
}

/** A robot as the runtime knows it: it takes permits and `stop`. Only an executor holds a link. */
export interface Executor extends RobotStatus {
  /** Called once, before the first look. */
  watch(watcher: Watcher): void;
  /** Waits until the robot stands, then watches for a while. */
  observe(seconds: number): Promise<Sighting>;
  /** Resolves once the robot stands again. A bad permit gives the status `refused`. */
  execute(permit: Permit): Promise<Effect>;
  /** In a fleet, replaces the space of the drive under way, if that is still the one that was issued then. */
  grant(issuedAt: number, space: readonly Capsule[]): void;
  /** What the sender of a steered jog wants now. It lapses unless it is repeated, and moves nothing by itself. */
  steer(twist: Twist | undefined): void;
  /** In a fleet, says where the robots nearby are, so that their returns are taken for nothing else. */
  meet(neighbours: readonly Neighbour[]): void;
  /** Brakes at once, waits for nothing, and keeps hold of a load. */
  stop(reason: string): void;
  /** Closes the link too. */
  close(): Promise<void>;
}

/** A separate object, so that not even a cast leads back to the executor. */
export function statusOf(executor: Executor): RobotStatus {
  return {
    id: executor.id,
    abilities: executor.abilities,
    now: () => executor.now(),
    snapshot: () => executor.snapshot(),
    telemetry: () => executor.telemetry(),
    isConnected: () => executor.isConnected(),
    camera: () => executor.camera(),
  };
}

/** Seconds for which a steered twist holds unless it is repeated, as long as a base's own timeout usually is. */
export const WISH_LASTS = 0.5;

export const EMERGENCY_STOP = 'emergency stop';
