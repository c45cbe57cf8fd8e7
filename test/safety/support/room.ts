// A scanner and a robot for tests, which share no code with safety/ or with the twin.
import seedrandom from 'seedrandom';
import { Perception } from '../../../safety/monitor/perception.ts';
import { siteOf } from './scene.ts';

const RANGE_MAX = 12;

/** A scan from a pose among polygons, with a centimetre of noise if it is given a source of chance. */
export function cast(polygons, [x, y, yaw], { random, beams = 360, span = 2 * Math.PI } = {}) {
  const edges = polygons.flatMap((polygon) =>
    polygon.map(([ax, ay], index) => {
      const [bx, by] = polygon[(index + 1) % polygon.length];
      return { ax, ay, bx, by };
    }),
  );
  const [angleMin, angleStep] = [-span / 2, span / beams];
  const ranges = Array.from({ length: beams }, (_, beam) => {
    const [dx, dy] = [Math.cos(yaw + angleMin + beam * angleStep), Math.sin(yaw + angleMin + beam * angleStep)];
    let range = Infinity;
    for (const { ax, ay, bx, by } of edges) {
      const across = dx * (by - ay) - dy * (bx - ax);
      const along = ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / across;
      const share = ((ax - x) * dy - (ay - y) * dx) / across;
      if (along > 0 && along < Math.min(range, RANGE_MAX) && share >= 0 && share <= 1) range = along;
    }
    return range + (random ? 0.035 * (random() - 0.5) : 0);
  });
  return { origin: [0, 0, 0], angleMin, angleStep, rangeMax: RANGE_MAX, ranges };
}

export const solidsOf = (areas) => areas.map(({ polygon }) => polygon);

/** A robot at 25 Hz, on a site and among the polygons that are really there. Its fields may be changed at any time. */
export class Rig {
  now = 0;
  /** What localization adds to the true pose. */
  error = [0, 0, 0];
  strays = [];
  /** Changes each set of readings before the bridge sees it. */
  spoil = (readings) => readings;
  #random = seedrandom.alea('rig');

  constructor(parts, world, pose = [0, 0, 0]) {
    this.site = siteOf({ bounds: undefined, ...parts });
    this.world = world;
    this.pose = [...pose];
    this.perception = new Perception(this.site, this.site.robots[0]);
    this.perception.onStray = (what) => this.strays.push(what);
  }

  get fit() {
    return this.perception.localizer.fitAt(this.now);
  }

  /** The wheels read `speed` and localization follows them, while the robot really goes at `ground`. */
  run(seconds, { speed = 0, ground = speed, drift = [0, 0, 0] } = {}) {
    for (let tick = 0; tick < Math.round(seconds * 25); tick += 1) {
      this.now = Math.round(this.now * 25 + 1) / 25;
      const [cos, sin] = [Math.cos(this.pose[2]), Math.sin(this.pose[2])];
      this.pose = [this.pose[0] + (cos * ground) / 25, this.pose[1] + (sin * ground) / 25, this.pose[2]];
      const slipped = [cos * (speed - ground), sin * (speed - ground), 0];
      this.error = this.error.map((value, axis) => value + (slipped[axis] + drift[axis]) / 25);
      const at = this.now;
      const base = { at, pose: this.pose.map((value, axis) => value + this.error[axis]), speed, turnRate: 0 };
      const scan = { at, ...cast(this.world, this.pose, { random: this.#random }) };
      this.readings = this.perception.take(this.spoil({ now: at, base, scan }));
    }
    return this;
  }

  /** The same under a permit. */
  drive(seconds, motion) {
    this.perception.base.release();
    this.run(seconds, motion);
    this.perception.base.expect();
    return this.run(0.04);
  }
}
