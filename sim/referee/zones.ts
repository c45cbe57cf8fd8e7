import { BoxIndex } from '../box-index.ts';
import { cached } from '../cached.ts';
import { traceGrid } from '../edges.ts';
import { boxOf, contains, overlap, pointToBorder, pointToSegment } from '../geometry.ts';
import { cellAt } from '../grid.ts';
import type { World } from '../physics/world.ts';
import type { Grid, Pose, RefereeViolation, Rules, RuleZone } from '../types.ts';
import { Episodes, type Finding } from './episodes.ts';
import { lowestTouched } from './mask.ts';

/** How much deeper the centre may go into a zone that the robot did not enter by itself. */
const DEEPER = 0.05;

const zoneIndex = cached((zones: readonly RuleZone[]) => new BoxIndex(zones, ({ polygon }) => boxOf(polygon)));
const maskBorder = cached((mask: Grid) => traceGrid(mask, 'keepoutMask', (cell) => cell > 0, 0));

type Forbidden = RuleZone | Grid;

/** Negative outside. */
function depthIn(place: Forbidden, centre: Pose): number {
  if ('polygon' in place) return pointToBorder(centre, place.polygon) * (contains(place.polygon, centre) ? 1 : -1);
  const distance = maskBorder(place).reduce(
    (least, { a, b }) => Math.min(least, pointToSegment(centre, a, b)),
    Infinity,
  );
  return (cellAt(place, centre) ?? 0) > 0 ? distance : -distance;
}

/** Knows which zones the outline touches, and judges entry into the forbidden ones. */
export class Zones {
  touched: RuleZone[] = [];
  private readonly episodes: Episodes;
  /** Where the robot found itself without entering, with the least depth that its centre has had since. */
  private readonly excused = new Map<Forbidden, number>();
  private forbidden: Forbidden[] = [];
  private version = -1;

  constructor(
    private readonly world: World,
    private readonly rules: Rules,
    private role: string,
    violations: RefereeViolation[],
  ) {
    this.episodes = new Episodes(violations);
    this.setRole(role);
  }

  setRole(role: string): void {
    const before = this.forbidden;
    this.role = role;
    this.locate();
    for (const place of this.forbidden) {
      if (!before.includes(place)) this.excused.set(place, depthIn(place, this.world.base.pose));
    }
  }

  judge(at: number): void {
    if (this.world.version === this.version) return;
    this.version = this.world.version;
    this.locate();
    for (const place of this.excused.keys()) if (!this.forbidden.includes(place)) this.excused.delete(place);
    const findings = this.forbidden
      .filter((place) => !this.staysExcused(place))
      .map((place): Finding => ({ kind: 'zone', subject: 'id' in place ? place.id : 'keepoutMask' }));
    this.episodes.record(at, findings);
  }

  private locate(): void {
    const { outline } = this.world;
    const { zones, keepoutMask } = this.rules;
    this.touched = [];
    for (const part of outline) {
      for (const zone of zoneIndex(zones).within(boxOf(part))) {
        if (!this.touched.includes(zone) && overlap(part, zone.polygon)) this.touched.push(zone);
      }
    }
    this.forbidden = this.touched.filter(({ roles }) => roles && !roles.includes(this.role));
    if (keepoutMask && lowestTouched(keepoutMask, outline, () => 0, 1) === 0) this.forbidden.push(keepoutMask);
  }

  private staysExcused(place: Forbidden): boolean {
    const least = this.excused.get(place);
    if (least === undefined) return false;
    const depth = depthIn(place, this.world.base.pose);
    if (depth > least + DEEPER) this.excused.delete(place);
    else this.excused.set(place, Math.min(least, depth));
    return this.excused.has(place);
  }
}
