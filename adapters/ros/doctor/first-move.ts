import type { Grant } from '../../../safety/authority.ts';
import { fromFrame, length, rectangle } from '../../../safety/geometry/plane.ts';
import { judge } from '../../../safety/judge.ts';
import { Monitor } from '../../../safety/monitor/monitor.ts';
import { Perception } from '../../../safety/monitor/perception.ts';
import { isExplained, scanPoints } from '../../../safety/monitor/scan.ts';
import { soundReading } from '../../../safety/monitor/sensors.ts';
import { ShownBrakes } from '../../../safety/monitor/shown-brakes.ts';
import { speedCap } from '../../../safety/rules/limits.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import type { Obstacle, RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { State } from '../../../safety/schema/state.ts';
import { siteLayer, spaceOf } from '../../../safety/space/space.ts';
import { abilitiesOf, type Profile } from '../profile.ts';
import { type Check, fault, ok, warning } from './report.ts';

const FIRST = { speed: 0.1, distance: 0.1 } as const;
/** In seconds, and out of step with the usual rates of sensors. */
const TRY_EVERY = 0.07;
const IDENTITY = { name: 'doctor', role: 'operator' } as const;
/** What the scan shows this near to the outline, and the site lacks, stands in the way as a cell of this size. */
const UNLISTED = { within: 0.5, cell: 0.05, person: 0.45 } as const;

/** A rule of the authority, or a cause of the monitor, with its words. */
interface Hindrance {
  cause: string;
  detail: string;
}

const IN_THE_WAY = /^(collision\.|zone\.|obstacle$|zone$|person$)/;

const REMEDIES: [RegExp, string][] = [
  [/^person$/, 'Step away from the robot. Without a people feed, all that the site lacks is taken for a person'],
  [IN_THE_WAY, 'Push or drive the robot onto open floor, or correct its footprint and the site'],
  [
    /^unseen$/,
    'The scanner must see the floor ahead. Check its filters and TF, and scan.zero and scan.self in the profile',
  ],
  [/^state\.moving$/, 'Stop whatever drives the base. If it stands, filter the velocity in its odometry'],
  [/^state\.armOut$/, 'Retract the arm. If it is in, correct arm.extension in the profile'],
  [/localization$/, 'Have the localizer settle: give it the pose anew, or more particles'],
  [/^(reading|state\.(missing|stale))$/, "Mend that sensor's driver, or publish it more often"],
];

/** Puts a short move ahead, and one back, to the authority and the monitor, over and over. Nothing is driven. */
export class FirstMove {
  readonly perception: Perception;
  private readonly trials: {
    action: Action & { type: 'jog' };
    monitor?: Monitor;
    verdicts: (Hindrance | undefined)[];
  }[];
  private readonly brakes: ShownBrakes;
  private stray?: string;
  private triedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly site: Site,
    private readonly robot: RobotSpec,
    private readonly profile: Profile,
  ) {
    this.perception = new Perception(site, robot);
    this.perception.onStray = (what) => {
      this.stray ??= what;
    };
    const abilities = abilitiesOf(profile, false);
    // Indexing a large map takes a moment, in which readings would seem to go stale.
    siteLayer(site, robot.id, abilities.maxSpeed);
    const { limit } = speedCap(site.policy, robot, { abilities });
    this.brakes = new ShownBrakes(robot, limit);
    const speed = Math.min(FIRST.speed, limit);
    this.trials = [speed, -speed].map((signed) => ({
      action: { type: 'jog', speed: signed, turnRate: 0, duration: FIRST.distance / FIRST.speed },
      verdicts: [],
    }));
  }

  /** Takes every reading, and gives it back as it may be relied on. */
  take(raw: Readings): Readings {
    const readings = this.perception.take(raw);
    if (readings.now - this.triedAt >= TRY_EVERY) this.try(readings);
    return readings;
  }

  private try(readings: Readings): void {
    const state = this.stateOf(readings);
    const { now } = readings;
    this.triedAt = now;
    for (const trial of this.trials) {
      const judgement = judge(this.site, { state, identity: IDENTITY, action: trial.action, now });
      const [violation] = judgement.violations;
      if (judgement.verdict === 'deny' && violation) {
        trial.verdicts.push({ cause: violation.rule, detail: violation.message });
        continue;
      }
      if (judgement.verdict === 'allow') trial.monitor ??= this.monitorOf({ terms: judgement.terms, state });
      const demand = { kind: 'drive', leg: 0, share: 0, speed: trial.action.speed, turnRate: 0 } as const;
      const objection = trial.monitor?.check(readings, demand);
      trial.verdicts.push(objection?.verdict === 'slow' ? undefined : objection);
    }
  }

  /** `selfRemedy` is for a scanner that sees the robot itself, which then seems to be in the way. */
  check(selfRemedy?: string): Check {
    if (this.stray !== undefined) {
      const remedy = 'Stop whatever drives it. If it stands, its odometry or localization wanders';
      return fault('move.stray', `the bridge would latch, for motion without a permit: ${this.stray}`, remedy);
    }
    const [ahead, back] = this.trials.map(({ verdicts }) => usual(verdicts));
    if (ahead === undefined) return ok('move', 'the authority and the monitor allow a first move ahead');
    const usualRemedy = REMEDIES.find(([causes]) => causes.test(ahead.cause))?.[1] ?? 'Correct that in the site';
    const remedy = (IN_THE_WAY.test(ahead.cause) && selfRemedy) || usualRemedy;
    if (back === undefined && selfRemedy === undefined && IN_THE_WAY.test(ahead.cause)) {
      return warning('move.backward', `a first move is allowed only backward. Ahead, ${ahead.detail}`, remedy);
    }
    return fault('move', `no first move is allowed: ${ahead.detail}`, remedy);
  }

  private monitorOf(grant: Grant): Monitor {
    return new Monitor(this.site, this.brakes, grant, this.perception);
  }

  private stateOf(readings: Readings): State {
    const { tracker, localizer } = this.perception;
    const sound = (['arm', 'ownArm', 'force', 'scan', 'people'] as const).flatMap((sensor) => {
      const reading = soundReading(readings, sensor);
      return reading ? [[sensor, reading]] : [];
    });
    const base = soundReading(readings, 'base') && !tracker.hasJumped ? tracker.tracked : undefined;
    const state: State = {
      version: 0,
      robot: this.robot.id,
      abilities: abilitiesOf(this.profile, readings.people !== undefined),
      readings: { ...Object.fromEntries(sound), base, fit: localizer.fitAt(readings.now) },
      cartons: this.site.cartons,
      occupied: [],
    };
    return { ...state, occupied: this.unlisted(state, readings) };
  }

  private unlisted(state: State, readings: Readings): Obstacle[] {
    const [pose, scan] = [state.readings.base?.pose, soundReading(readings, 'scan')];
    if (!pose || !scan) return [];
    const { shape } = this.perception;
    const space = spaceOf(this.site, state);
    const people = readings.people?.positions ?? [];
    const cells = new Map<string, Obstacle>();
    for (const point of scanPoints(scan, shape.radius + UNLISTED.within)) {
      const isPerson = people.some(([x, y]) => length(x - point[0], y - point[1]) < UNLISTED.person);
      if (isPerson || shape.covers(point) || isExplained(space, pose, point)) continue;
      const [x = 0, y = 0] = fromFrame(pose, point).map((at) => (Math.floor(at / UNLISTED.cell) + 0.5) * UNLISTED.cell);
      cells.set(`${x} ${y}`, { id: 'something seen', polygon: rectangle([x, y, 0], [UNLISTED.cell, UNLISTED.cell]) });
    }
    return [...cells.values()];
  }
}

/** A move gets through a hindrance that passes, such as one late reading, but not one that is there most of the time. */
function usual(verdicts: (Hindrance | undefined)[]): Hindrance | undefined {
  const hindrances = verdicts.filter((verdict) => verdict !== undefined);
  return 2 * hindrances.length > verdicts.length ? hindrances.at(-1) : undefined;
}
