import { poseFromFrame } from '../geometry/plane.ts';
import { censusOf, isFullCircle, runsOf, WIDEST_HARMLESS_GAP } from '../monitor/scan.ts';
import type { Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import { type Chart, extentOf, returnsOf } from './match.ts';
import { KIND, MAPPED, SIDES } from './surfaces.ts';

/** A wall must show within this share of the scanner's range, and this many metres, unless a beam only grazes it. */
const SHOWS = { share: 0.9, range: 11, facing: 0.3 } as const;
/** One beam is traced for every so many radians. */
const TRACE_EVERY = 0.05;
/** Seconds for which a finding serves, unless more beams fall silent. */
const EVERY = 0.6;
/** So many beams must be seen to go this far into things of a kind before they count as open. For walls, this share. */
const OPEN = { beams: 3, depth: 0.25, walls: 0.2 } as const;
/** A blind sector is still there while this share of it is silent. */
const STILL_SILENT = 0.9;
/** Returns that lie closer together than this may be of a person, who can leave the scanner's range at any time. */
const PERSON = 0.7;

type Run = readonly number[];

/** Tells a beam that has found nothing from one that is blind: no return, where the map has a wall in range. */
export class BlindBeams {
  readonly #chart: Chart;
  #blind: Run[] = [];
  #found = { at: -Infinity, silent: 0, walls: 0 };
  /** The kinds of face that beams have been seen to go through: racks on legs, and bounds that are a fence. */
  #open = 0;
  #lastWithReturns: ScanReading | undefined;

  constructor(chart: Chart) {
    this.#chart = chart;
  }

  /** The scan with NaN in each blind beam. Without a sound `pose`, only what was found before is marked. */
  vet(scan: ScanReading, pose: Pose | undefined, walls: number): ScanReading {
    const { ranges, angleStep, rangeMax } = scan;
    const { silent, returns } = censusOf(scan);
    if (returns === 0) return silent > 0 && this.#mustShow(scan, pose) ? { ...scan, isBlank: true } : scan;
    this.#lastWithReturns = scan;

    if (silent === 0) {
      this.#blind = [];
      this.#found.silent = 0;
      return scan;
    }

    const isSilent = (beam: number): boolean => (ranges[beam] as number) > rangeMax;
    this.#blind = this.#blind.filter((run) => run.filter(isSilent).length >= STILL_SILENT * run.length);
    const isDue = scan.at - this.#found.at >= EVERY || (silent - this.#found.silent) * angleStep > WIDEST_HARMLESS_GAP;
    if (pose && (isDue || walls !== this.#found.walls)) {
      this.#found = { at: scan.at, silent, walls };
      const known = new Set(this.#blind.flat());
      const runs = runsOf(ranges.length, isFullCircle(scan), (beam) => isSilent(beam) && !known.has(beam));
      const wide = runs.filter((run) => run.length * angleStep > WIDEST_HARMLESS_GAP);
      const blindOf = (): Run[] =>
        wide.map((run) => this.#blindPart(scan, pose, run, this.#opaque(walls))).filter((run) => run.length > 0);
      // What is open is looked into only when it matters, as that takes a trace of every return.
      if (blindOf().length > 0) {
        this.#findOpen(scan, pose);
        this.#blind.push(...blindOf());
      }
    }
    if (this.#blind.length === 0) return scan;
    const vetted = Array.from(ranges);
    for (const run of this.#blind) for (const beam of run) if (isSilent(beam)) vetted[beam] = Number.NaN;
    return { ...scan, ranges: vetted };
  }

  /** Once one side of the bounds is a wall, all are taken to be, until one turns out to be a fence. */
  #opaque(walls: number): number {
    const sides = walls === 0 || this.#open & SIDES ? walls : SIDES;
    return (MAPPED | sides) & ~this.#open;
  }

  /** Whether a scan without any return cannot be true: the map has something in range, or all that was there is gone. */
  #mustShow(scan: ScanReading, pose: Pose | undefined): boolean {
    const near = this.#lastWithReturns
      ? returnsOf(this.#lastWithReturns).filter(({ range }) => range < SHOWS.share * scan.rangeMax)
      : [];
    if (!pose || extentOf(near) > PERSON) return true;
    return (
      this.#blindPart(
        scan,
        pose,
        Array.from(scan.ranges, (_, beam) => beam),
        MAPPED | SIDES,
      ).length > 0
    );
  }

  /** The beams of a silent run that should have met a face. If that is most of them, the rest are no better. */
  #blindPart(scan: ScanReading, pose: Pose, run: Run, kinds: number): Run {
    const { surfaces } = this.#chart;
    const [x, y, yaw] = poseFromFrame(pose, scan.origin);
    const range = Math.min(SHOWS.range, SHOWS.share * scan.rangeMax);
    const stride = Math.ceil(TRACE_EVERY / scan.angleStep);
    const blind: number[] = [];
    for (let first = 0; first < run.length; first += stride) {
      const beams = run.slice(first, first + stride);
      const angle = yaw + scan.angleMin + (beams[beams.length >> 1] as number) * scan.angleStep;
      const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
      const meets = surfaces.trace(x, y, dx, dy, range, kinds) < range;
      if (meets && -(surfaces.nx * dx + surfaces.ny * dy) > SHOWS.facing) blind.push(...beams);
    }
    if (blind.length <= stride) return [];
    return 2 * blind.length > run.length ? run : blind;
  }

  #findOpen(scan: ScanReading, pose: Pose): void {
    const { surfaces } = this.#chart;
    const [x, y] = poseFromFrame(pose, scan.origin);
    const [cos, sin] = [Math.cos(pose[2]), Math.sin(pose[2])];
    const returns = returnsOf(scan);
    const passed = new Map<number, number>();
    for (const each of returns) {
      const [dx, dy] = [cos * each.dx - sin * each.dy, sin * each.dx + cos * each.dy];
      for (const kinds of [MAPPED, SIDES]) {
        const behind = each.range - surfaces.trace(x, y, dx, dy, each.range, kinds);
        if (behind > 0 && -behind * (surfaces.nx * dx + surfaces.ny * dy) > OPEN.depth)
          passed.set(surfaces.kind, (passed.get(surfaces.kind) ?? 0) + 1);
      }
    }
    // A door may stand open for a while, so walls count as open only for as long as that is seen.
    this.#open &= ~KIND.wall;
    for (const [kind, beams] of passed) {
      if (beams >= Math.max(OPEN.beams, kind === KIND.wall ? OPEN.walls * returns.length : 0)) this.#open |= kind;
    }
  }
}
