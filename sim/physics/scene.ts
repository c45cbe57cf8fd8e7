import { type Body, MotorJoint, PrismaticJoint, type Shape, World } from 'planck';
import type { Edge } from '../edges.ts';
import { boxOf, norm, polygonToPolygon } from '../geometry.ts';
import { type Polygon, type Pose, type RobotBuild, STEP } from '../types.ts';
import { type Arm, FINGER_LENGTH, FINGER_MASS } from './arm.ts';
import type { Base } from './base.ts';
import type { Carton } from './carton.ts';
import { boxShape, edgeShape, polygonShapes, vector } from './shapes.ts';
import type { Solids } from './solids.ts';

const BASE_MASS = 80;
const BASE_INERTIA = 6;
const FINGER_INERTIA = 0.05;
const SIDE_FRICTION = 0.3;
/** Pads that pinch a wall resist a twist by their shape, as if their friction had this lever. */
const PAD_LEVER = 0.25;
/** Fixtures of one negative group never collide. */
const OWN_BODY = -1;
/** Where there are racks, the chassis meets other walls than the finger and the cartons do. */
const LAYER = { floor: 1, arm: 2, any: 0xffff } as const;
const VELOCITY_ITERATIONS = 50;
const POSITION_ITERATIONS = 3;
/** A carton that moves less than this in a step is at rest. */
const AT_REST = 1e-7;

/** The state that a scene is built from and writes back to. */
export interface Stage {
  readonly build: RobotBuild;
  readonly base: Base;
  readonly arm: Arm;
  readonly solids: Solids;
  readonly armSolids: Solids;
  readonly loads: readonly Carton[];
  cartonsNear(polygon: Polygon, margin: number): Carton[];
}

interface Member {
  body: Body;
  /** Friction on whatever it stands on, and in the pads. */
  underside?: MotorJoint;
  pads?: MotorJoint;
}

function poseOf(body: Body): Pose {
  const { x, y } = body.getPosition();
  return [x, y, body.getAngle()];
}

/**
 * A planck world of the robot and what is within touch of it. It lives while bodies press on each other or slide, and
 * is thrown away when anything changes kind, such as a carton that is gripped or a base that parks.
 */
export class Scene {
  /** The force along the arm in the last step. */
  push = 0;
  private readonly world = new World({ gravity: { x: 0, y: 0 } });
  private readonly floor = this.world.createBody();
  private readonly walls = this.world.createBody();
  private readonly chassis: Body;
  private readonly finger: Body;
  private readonly slide: PrismaticJoint;
  private readonly members = new Map<Carton, Member>();
  private readonly edges = new Set<Edge>();
  private readonly parked: boolean;
  private readonly locked: boolean;
  private readonly firstExtension: number;
  /** How far things may still move before one could meet something that is not here. */
  private leeway = 0;

  constructor(private readonly stage: Stage) {
    const { base, arm, build } = stage;
    this.parked = !base.moving;
    this.locked = !arm.extension.driven;
    this.firstExtension = arm.extension.position;
    // Time-of-impact steps ignore joints, so they are kept for the one thing that is fast enough to need them.
    this.world.setContinuousPhysics(!this.parked);

    // A locked arm is one body with the base. The two share its mass and its centre, because the solver would make
    // 80 kg bounce off a finger of 1 kg.
    const share = this.locked ? 0.5 : 1;
    const [mass, inertia] = [BASE_MASS * share, BASE_INERTIA * share];
    this.chassis = this.addBody(
      base.pose,
      polygonShapes(build.footprint),
      OWN_BODY,
      this.parked ? 0 : mass,
      inertia,
      LAYER.floor,
    );
    const length = Math.max(0, this.firstExtension) + FINGER_LENGTH;
    const rodTo = (tip: number): Shape[] => [boxShape(length, build.arm.width, tip - length / 2)];
    this.finger = this.locked
      ? this.addBody(base.pose, rodTo(arm.front + this.firstExtension), OWN_BODY, mass, inertia)
      : this.addBody(arm.tip, rodTo(0), OWN_BODY, FINGER_MASS, FINGER_INERTIA);
    this.finger.setSleepingAllowed(false);
    this.slide = new PrismaticJoint(
      { enableMotor: !this.locked, enableLimit: this.locked, lowerTranslation: 0, upperTranslation: 0 },
      this.chassis,
      this.finger,
      this.finger.getPosition(),
      this.chassis.getWorldVector({ x: 1, y: 0 }),
    );
    this.world.createJoint(this.slide);
    for (const load of stage.loads) this.addCarton(load);
  }

  /** False once the robot has changed so that its bodies and joints must be made anew. */
  get fits(): boolean {
    const { base, arm } = this.stage;
    return (
      this.parked !== base.moving &&
      this.locked !== arm.extension.driven &&
      Math.abs(arm.extension.position - this.firstExtension) < FINGER_LENGTH
    );
  }

  /**
   * Takes the cartons that slid in the last step, loads aside, and gives those that slid in this one.
   * `travel` bounds the robot's own motion, and `rate` is the arm's before its motor acts.
   */
  step(sliding: readonly Carton[], travel: number, rate: number, loadsRide: boolean): Carton[] {
    let reach = 2 * travel;
    for (const carton of sliding) {
      if (!this.members.has(carton)) this.addCarton(carton);
      const [x, y, spin] = carton.velocity;
      reach = Math.max(reach, 2 * STEP * (norm(x, y) + Math.abs(spin) * carton.radius));
    }
    this.leeway -= reach;
    if (this.leeway <= 0) this.admit(0.01 + 4 * reach, reach);

    const { base, arm } = this.stage;
    const { course } = base;
    const axis = this.chassis.getWorldVector({ x: 1, y: 0 });
    this.driveWheels(course, loadsRide);
    const carried = this.chassis.getLinearVelocityFromWorldPoint(this.finger.getPosition());
    const before = { x: carried.x + rate * axis.x, y: carried.y + rate * axis.y };
    this.finger.setLinearVelocity(before);
    this.finger.setAngularVelocity(base.turnRate);
    this.slide.setMotorSpeed(arm.extension.rate);
    this.slide.setMaxMotorForce(arm.extension.cap);
    for (const [carton, member] of this.members) this.setFriction(carton, member);

    this.world.step(STEP, VELOCITY_ITERATIONS, POSITION_ITERATIONS);

    // What the joint gave the finger and did not go into its own motion went into whatever it touches or holds.
    const given = this.slide.getReactionForce(1 / STEP);
    const after = this.finger.getLinearVelocity();
    const gained = (after.x - before.x) * axis.x + (after.y - before.y) * axis.y;
    this.push = given.x * axis.x + given.y * axis.y - (this.finger.getMass() * gained) / STEP;
    this.readRobot(course);
    return this.readCartons();
  }

  /** A mass of 0 makes a body that nothing moves. */
  private addBody(
    pose: Pose,
    shapes: Shape[],
    filterGroupIndex: number,
    mass: number,
    inertia: number,
    filterCategoryBits: number = LAYER.arm,
  ): Body {
    const type = mass > 0 ? 'dynamic' : 'static';
    const body = this.world.createBody({ type, position: vector(pose), angle: pose[2] });
    for (const shape of shapes)
      body.createFixture(shape, { friction: SIDE_FRICTION, filterGroupIndex, filterCategoryBits });
    body.setMassData({ mass, center: { x: 0, y: 0 }, I: inertia });
    return body;
  }

  private addCarton(carton: Carton): void {
    const held = carton === this.stage.arm.held;
    const mass = carton.fixed ? 0 : carton.mass;
    const inertia = (mass * carton.radius * carton.radius) / 3;
    const body = this.addBody(carton.pose, [boxShape(...carton.size)], held ? OWN_BODY : 0, mass, inertia);
    body.setLinearVelocity(vector(carton.velocity));
    body.setAngularVelocity(carton.velocity[2]);
    // planck's FrictionJoint aliases its old impulse. A motor that corrects no position is the same thing, and works.
    const rubOn = (other: Body): MotorJoint | undefined =>
      this.world.createJoint(new MotorJoint({ correctionFactor: 0 }, other, body)) ?? undefined;
    this.members.set(carton, {
      body,
      underside: carton.fixed ? undefined : rubOn(carton.onDeck ? this.chassis : this.floor),
      pads: held ? rubOn(this.finger) : undefined,
    });
  }

  /** Brings in whatever is within `margin` of the robot, or of a carton that could pass a push on. */
  private admit(margin: number, spent: number): void {
    const { base, arm, solids, armSolids } = this.stage;
    const addAround = (polygon: Polygon, layer: 'floor' | 'arm'): void => {
      const filterMaskBits = LAYER[solids === armSolids ? 'any' : layer];
      for (const edge of (layer === 'floor' ? solids : armSolids).within(boxOf(polygon, margin))) {
        if (!this.edges.has(edge))
          this.walls.createFixture(edgeShape(edge), { friction: SIDE_FRICTION, filterMaskBits });
        this.edges.add(edge);
      }
      for (const carton of this.stage.cartonsNear(polygon, margin)) {
        if (!this.members.has(carton) && polygonToPolygon(polygon, carton.polygon) <= margin) this.addCarton(carton);
      }
    };
    addAround(base.polygon, 'floor');
    addAround(arm.polygon, 'arm');
    // A map's iterator also visits what is added meanwhile.
    for (const carton of this.members.keys()) if (!carton.fixed) addAround(carton.polygon, 'arm');
    this.leeway = margin - spent;
  }

  /** The wheels are strong enough for a load that rides along, so it gets the same change of velocity. */
  private driveWheels(course: number, loadsRide: boolean): void {
    if (this.parked) return;
    const { base, loads } = this.stage;
    const [cos, sin] = [Math.cos(course), Math.sin(course)];
    this.chassis.setLinearVelocity({ x: base.speed * cos, y: base.speed * sin });
    this.chassis.setAngularVelocity(base.turnRate);
    for (const load of loadsRide ? loads : []) {
      const body = this.members.get(load)?.body;
      body?.setLinearVelocity({
        x: load.velocity[0] + base.speedChange * cos - base.turnChange * (load.pose[1] - base.pose[1]),
        y: load.velocity[1] + base.speedChange * sin + base.turnChange * (load.pose[0] - base.pose[0]),
      });
      body?.setAngularVelocity(load.velocity[2] + base.turnChange);
    }
  }

  private setFriction(carton: Carton, { underside, pads }: Member): void {
    const { arm } = this.stage;
    const pressing = carton.airborne ? 0 : carton.weight - (pads ? arm.pull : 0);
    underside?.setMaxForce(carton.friction * pressing);
    underside?.setMaxTorque(carton.friction * pressing * carton.frictionLever);
    pads?.setMaxForce(arm.hold);
    pads?.setMaxTorque(arm.hold * PAD_LEVER);
  }

  private readRobot(course: number): void {
    const { base, arm } = this.stage;
    if (!this.parked) {
      const { x, y } = this.chassis.getLinearVelocity();
      base.pose = poseOf(this.chassis);
      base.speed = x * Math.cos(course) + y * Math.sin(course);
      base.turnRate = this.chassis.getAngularVelocity();
    }
    if (!this.locked) {
      arm.extension.position = this.firstExtension + this.slide.getJointTranslation();
      arm.extension.rate = this.slide.getJointSpeed();
    }
  }

  private readCartons(): Carton[] {
    const slid: Carton[] = [];
    for (const [carton, { body }] of this.members) {
      const pose = poseOf(body);
      const last = carton.pose;
      const { x, y } = body.getLinearVelocity();
      carton.velocity = [x, y, body.getAngularVelocity()];
      const travel = norm(pose[0] - last[0], pose[1] - last[1]) + Math.abs(pose[2] - last[2]) * carton.radius;
      // The solver's rounding must not count as a carton that moved.
      if (travel < AT_REST) continue;
      carton.pose = pose;
      if (!this.stage.loads.includes(carton)) slid.push(carton);
    }
    return slid;
  }
}
