import { norm, relative, seenFrom, wrapAngle } from '../geometry.ts';
import type { Carton } from '../physics/carton.ts';
import type { World } from '../physics/world.ts';
import type { NoiseLevels, Point, Pose, Samples, Scenario, SeenCarton } from '../types.ts';
import { ANGLE_MIN, ANGLE_STEP, RANGE_MAX } from './beams.ts';
import type { Noise } from './noise.ts';
import { ParticleFilter } from './particle-filter.ts';
import type { Sight } from './sight.ts';

/** In m/s and rad/s. */
const RATE_NOISE = 0.002;
/** The camera is no better than at this distance: 1 mm by default. */
const CAMERA_FLOOR = 0.2;
/** Radians of a carton's yaw error for each metre of its position error: 0.3° for 5 mm. */
const CAMERA_YAW = 1.05;
/** The finger comes into the camera's view once it is out by this much. */
const FINGER_SHOWS = 0.008;

type Camera = NonNullable<Samples['camera']>;

/** Turns the truth into noisy readings. Each reading is new, and shares nothing with the twin's state. */
export class Sensors {
  private readonly levels: NoiseLevels;
  private readonly filter: ParticleFilter | undefined;

  constructor(
    private readonly world: World,
    private readonly sight: Sight,
    private readonly noise: Noise,
    private readonly scenario: Pick<Scenario, 'noise' | 'peopleFeed' | 'poseError' | 'twist'>,
  ) {
    this.levels = scenario.noise;
    this.filter = scenario.poseError ? new ParticleFilter(scenario.poseError, noise, world.base.pose) : undefined;
  }

  /** `push` is the mean over the tick, and `offset` what localization is wrong by. With `lastScan`, no new one is taken. */
  sample(at: number, push: number, offset: Pose, lastScan?: Samples['scan']): Samples {
    const { noise, levels, sight } = this;
    const { arm } = this.world;
    const samples: Samples = {
      now: at,
      base: this.odometry(at, offset),
      arm: {
        at,
        extension: arm.extension.position + noise.draw(levels.encoder),
        lift: arm.lift.position + noise.draw(levels.encoder),
        opening: arm.opening + noise.draw(levels.encoder),
        gripForce: arm.gripForce,
      },
      force: { at, push: push + noise.draw(levels.force), lift: arm.pull + noise.draw(levels.force) },
      scan: lastScan ?? {
        at,
        origin: [0, 0, 0],
        angleMin: ANGLE_MIN,
        angleStep: ANGLE_STEP,
        rangeMax: RANGE_MAX,
        ranges: noise.blur(sight.ranges, levels.scan),
      },
      camera: { at, cartons: sight.cartons.map((carton) => this.detect(carton)) },
    };
    if (arm.extension.position > FINGER_SHOWS)
      (samples.camera as Camera).fingertip = arm.front + arm.extension.position;
    if (this.scenario.peopleFeed)
      samples.people = { at, positions: sight.people.map(({ position }) => this.locate(position)) };
    return samples;
  }

  private odometry(at: number, offset: Pose): Samples['base'] {
    const { noise, levels, filter } = this;
    const { pose: truth, speed, turnRate, slip } = this.world.base;
    filter?.follow(truth, slip);
    const pose = filter?.pose ?? truth;
    const error = noise.drawPoint(levels.position);
    const yaw = wrapAngle(pose[2] + offset[2] + noise.draw(levels.yaw));
    const base: NonNullable<Samples['base']> = {
      at,
      pose: [pose[0] + offset[0] + error[0], pose[1] + offset[1] + error[1], yaw],
      speed: speed === 0 ? 0 : speed / (1 - slip) + noise.draw(Math.min(RATE_NOISE, levels.position)),
      turnRate: turnRate === 0 ? 0 : turnRate + noise.draw(Math.min(RATE_NOISE, levels.yaw)),
    };
    if (filter) base.odometry = [...filter.odometry];
    const { twist } = this.scenario;
    if (!twist) return base;
    const reported = (rate: 'speed' | 'turnRate'): number =>
      twist === 'zero' ? 0 : twist[rate] * Math.round(base[rate] / twist[rate]) || 0;
    return { ...base, speed: reported('speed'), turnRate: reported('turnRate') };
  }

  private detect(carton: Carton): SeenCarton {
    const pose = relative(this.world.base.pose, carton.pose);
    const sigma = this.levels.carton * Math.max(CAMERA_FLOOR, norm(pose[0], pose[1]));
    const error = this.noise.drawPoint(sigma);
    const seen: SeenCarton = {
      id: carton.id,
      pose: [pose[0] + error[0], pose[1] + error[1], wrapAngle(pose[2] + this.noise.draw(sigma * CAMERA_YAW))],
      elevation: carton.height,
      size: [carton.size[0], carton.size[1]],
    };
    if (carton.build.color !== undefined) seen.color = carton.build.color;
    return seen;
  }

  private locate(position: Point): Point {
    const local = seenFrom(this.world.base.pose, position);
    const error = this.noise.drawPoint(this.levels.scan);
    return [local[0] + error[0], local[1] + error[1]];
  }
}
