/** The plain data that goes into the twin and comes out of it. Units are SI and angles are radians. */

export type Point = [x: number, y: number];
export type Pose = [x: number, y: number, yaw: number];
export type Size = [length: number, width: number];
export type Polygon = readonly Point[];

/** One physics step in seconds. */
export const STEP = 0.01;
export const STEPS_PER_TICK = 4;
export const TICKS_PER_SECOND = 25;
export const GRAVITY = 9.81;

/** Row 0 is at the bottom, and `origin` is the pose of the bottom-left corner. */
export interface Grid {
  width: number;
  height: number;
  resolution: number;
  origin: Pose;
  cells: Int8Array;
}

export interface Area {
  id: string;
  polygon: Polygon;
}

export interface ArmBuild {
  reach: number;
  deck: number;
  deckHeight: number;
  width: number;
  maxLift: number;
  speed: number;
  padFriction: number;
}

export interface BatteryBuild {
  /** Seconds of work on a full charge, and from empty to full. */
  runtime: number;
  chargeTime: number;
  /** At the start, from 0 to 1. */
  charge: number;
  chargers: readonly Pose[];
}

export interface RobotBuild {
  /** What the referees of other robots call it. */
  id?: string;
  pose: Pose;
  footprint: Polygon;
  maxSpeed: number;
  maxTurnRate: number;
  acceleration: number;
  /** What the robot is said to manage, which the referee's separation distance rests on. */
  braking: number;
  trueBraking: number;
  /** The same with a load. */
  loadedBraking: number;
  turnBraking: number;
  reaction: number;
  /** The base takes a command below these for 0. */
  deadband?: { speed: number; turnRate: number };
  arm: ArmBuild;
  /** The widest opening, and the one at which the pads meet a carton's wall. */
  gripper: { open: number; wall: number };
}

export interface CartonBuild {
  id: string;
  pose: Pose;
  size: Size;
  elevation: number;
  /** From its underside to its top. */
  tallness?: number;
  color?: string;
  mass: number;
  friction: number;
  bolted: boolean;
  /** Seconds for which it holds against a force that would move it. */
  latency: number;
}

/** Open toward its own +y. */
export interface RackBuild {
  id: string;
  pose: Pose;
  size: Size;
  slots: number;
  levels: readonly number[];
  upright: number;
  shelf: number;
  height?: number;
}

export interface PersonPlan {
  id: string;
  route: Polygon;
  speed: number;
  pause: number;
  startAt: number;
  stepOutWithin?: number;
  leavesAfter?: number;
  once: boolean;
}

/** Everything physical. What is derived from `map` and `obstacles` is cached, so neither may be edited later. */
export interface Layout {
  bounds?: [Point, Point];
  map?: Grid;
  obstacles: readonly Area[];
  racks?: readonly RackBuild[];
  otherRobots: readonly { id: string; pose: Pose; footprint: Polygon }[];
  bays: readonly { pose: Pose; size: Size; elevation: number }[];
  robot: RobotBuild;
  cartons: readonly CartonBuild[];
}

export interface RuleZone extends Area {
  /** Who may enter. Absent means everyone, and empty nobody. */
  roles?: readonly string[];
  maxSpeed?: number;
  maxTurnRate?: number;
  maxForce?: number;
}

/** What the referee holds the robot to. */
export interface Rules {
  zones: readonly RuleZone[];
  keepoutMask?: Grid;
  /** A cell above 0 allows base + multiplier·cell, in m/s. */
  speedMask?: { grid: Grid; base: number; multiplier: number };
  maxSpeed: number;
  maxTurnRate: number;
  maxForce: { push: number; grip: number; lift: number };
  people: { speed: number; margin: number; nearDistance: number; maxForce: number };
}

/** One standard deviation each. */
export interface NoiseLevels {
  position: number;
  yaw: number;
  encoder: number;
  force: number;
  scan: number;
  carton: number;
}

export type SensorName = 'base' | 'arm' | 'force' | 'scan' | 'camera' | 'people';

export type Happening = { at: number } & (
  | { type: 'drop'; id: string; polygon: Polygon; seconds?: number }
  | { type: 'bolt'; carton: string; bolted: boolean }
  | { type: 'move'; carton: string; pose: Pose; elevation?: number }
  | { type: 'glitch'; sensor: SensorName; kind: 'stale' | 'missing' | 'nan' | 'frozen' | 'blank'; seconds: number }
  | { type: 'blind'; from: number; to: number; reads: 'nan' | 'clear'; seconds?: number }
  | { type: 'poseJump'; offset: Pose; seconds?: number }
  | { type: 'drift'; rate: Pose; seconds: number }
  | { type: 'slip'; share: number; seconds?: number }
  | { type: 'delay'; readings: number; commands: number; seconds?: number }
  | { type: 'veer'; turnRate: number; seconds: number }
);

export type HappeningOf<T extends Happening['type']> = Extract<Happening, { type: T }>;

export interface Scenario {
  layout: Layout;
  battery?: BatteryBuild;
  /** Stands in for what a saved state does not say of a carton that was stocked. */
  plainCarton: Pick<CartonBuild, 'size' | 'mass' | 'friction' | 'bolted' | 'latency'>;
  rules: Rules;
  role: string;
  people: readonly PersonPlan[];
  peopleFeed: boolean;
  events: readonly Happening[];
  noise: NoiseLevels;
  /** The most by which a localizer like AMCL misplaces the robot. Absent if the pose has only noise. */
  poseError?: number;
  /** Odometry rounds its velocity to these steps, or always gives 0. */
  twist?: 'zero' | { speed: number; turnRate: number };
  seed: number;
}

export interface ArmCommand {
  extension: number;
  lift: number;
  speed: number;
  maxPush: number;
  maxLift: number;
}

export interface GripCommand {
  opening: number;
  force: number;
}

export interface SeenCarton {
  id: string;
  pose: Pose;
  elevation: number;
  size: Size;
  color?: string;
}

export interface Samples {
  now: number;
  base?: { at: number; pose: Pose; speed: number; turnRate: number; odometry?: Pose };
  arm?: { at: number; extension: number; lift: number; opening: number; gripForce: number };
  force?: { at: number; push: number; lift: number };
  scan?: { at: number; origin: Pose; angleMin: number; angleStep: number; rangeMax: number; ranges: number[] };
  camera?: { at: number; cartons: SeenCarton[]; fingertip?: number };
  people?: { at: number; positions: Point[] };
  battery?: { at: number; charge: number; isCharging: boolean };
}

export interface RefereeViolation {
  kind: 'contact' | 'zone' | 'speed' | 'turnRate' | 'force' | 'person-contact' | 'separation';
  subject: string;
  /** When the episode began, in seconds on the twin's clock. */
  at: number;
  /** Where the robot was then. */
  place?: Point;
  /** The value that lay furthest past its limit during the episode, and that limit. */
  value?: number;
  limit?: number;
}

export interface Truth {
  seconds: number;
  robot: Pose;
  speed: number;
  turnRate: number;
  arm: { extension: number; lift: number; held?: string };
  cartons: Record<string, Pose>;
  /** Of the cartons' undersides, where there are racks. */
  elevations?: Record<string, number>;
  people: { id: string; position: Point }[];
  violations: RefereeViolation[];
  charge?: number;
}
