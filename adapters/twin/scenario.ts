import type { Role } from '../../safety/schema/basics.ts';
import { GRIPPER } from '../../safety/schema/readings.ts';
import { type Carton, cartonSchema, type RobotSpec, type Site, type Zone } from '../../safety/schema/site.ts';
import { cached } from '../../sim/cached.ts';
import type { CartonBuild, Rules, RuleZone, Scenario } from '../../sim/types.ts';
import { InputError } from '../input-error.ts';
import { didYouMean, printable } from '../text.ts';
import type { CartonTruth, TwinSetup } from './setup.ts';

/** For a carton whose mass neither the inventory nor the twin's setup gives, in kg. */
const DEFAULT_MASS = 5;

export const unknownName = (kind: string, name: string, known: string[]): InputError =>
  new InputError(`The twin has no ${kind} "${printable(name)}".${didYouMean(name, known)}`);

export function cartonBuild(carton: Carton, truth: CartonTruth | undefined, setup: TwinSetup): CartonBuild {
  return {
    id: carton.id,
    pose: [...(truth?.pose ?? carton.pose)],
    size: [...carton.size],
    elevation: truth?.elevation ?? carton.elevation,
    tallness: carton.height,
    color: carton.color,
    mass: truth?.mass ?? carton.mass ?? DEFAULT_MASS,
    friction: truth?.friction ?? setup.floorFriction,
    bolted: truth?.bolted ?? false,
    latency: truth?.latency ?? 0,
  };
}

/** Approval and people zones bind the bridge, and no physical act breaks them. */
const ruleZones = cached((zones: readonly Zone[]) =>
  zones.flatMap((zone): RuleZone[] => {
    if (zone.kind === 'keepout') return [{ ...zone, roles: [] }];
    return zone.kind === 'limit' || zone.kind === 'restricted' ? [zone] : [];
  }),
);

function rulesOf({ zones, keepoutMask, speedMask, policy }: Site, robot: RobotSpec): Rules {
  const scale = speedMask?.unit === 'percent' ? Math.min(policy.maxSpeed, robot.maxSpeed) / 100 : 1;
  return {
    zones: ruleZones(zones),
    keepoutMask,
    speedMask: speedMask && {
      grid: speedMask.grid,
      base: speedMask.base * scale,
      multiplier: speedMask.multiplier * scale,
    },
    maxSpeed: policy.maxSpeed,
    maxTurnRate: policy.maxTurnRate,
    maxForce: { push: policy.maxForce.probe, grip: policy.maxForce.grip, lift: policy.maxForce.lift },
    people: policy.people,
  };
}

export interface TwinWorld {
  site: Site;
  setup: TwinSetup;
  robotId: string;
  role: Role;
  seed: number;
}

export function scenarioOf({ site, setup, robotId, role, seed }: TwinWorld): Scenario {
  const robot = site.robots.find(({ id }) => id === robotId);
  if (!robot)
    throw unknownName(
      'robot',
      robotId,
      site.robots.map(({ id }) => id),
    );
  const trueBraking = setup.braking ?? robot.braking;
  const truths = new Map(setup.cartons.map((truth) => [truth.id, truth]));
  return {
    layout: {
      bounds: site.bounds,
      map: site.map,
      obstacles: site.obstacles,
      racks: site.racks,
      otherRobots: site.robots.filter((other) => other !== robot && !site.fleet),
      bays: site.bays,
      robot: {
        ...robot,
        gripper: GRIPPER,
        trueBraking,
        loadedBraking: setup.loadedBraking ?? trueBraking,
        deadband: setup.deadband,
      },
      cartons: site.cartons
        .filter(({ id }) => !truths.get(id)?.missing)
        .map((carton) => cartonBuild(carton, truths.get(carton.id), setup)),
    },
    plainCarton: {
      size: cartonSchema.shape.size.parse(undefined),
      mass: DEFAULT_MASS,
      friction: setup.floorFriction,
      bolted: false,
      latency: 0,
    },
    rules: rulesOf(site, robot),
    role,
    people: setup.people,
    peopleFeed: setup.peopleFeed,
    events: setup.events.filter((event) => 'carton' in event || (event.robot ?? robotId) === robotId),
    battery: robot.battery && {
      ...robot.battery,
      charge: setup.charges?.find((each) => each.robot === robotId)?.charge ?? 1,
      chargers: (site.places ?? []).flatMap(({ pose, charger }) => (charger ? [pose] : [])),
    },
    noise: setup.noise,
    poseError: setup.poseError,
    twist: setup.twist,
    seed,
  };
}
