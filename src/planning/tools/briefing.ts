import type { StepReport } from '../../../adapters/ports/planner.ts';
import { holds } from '../../../adapters/ports/planner.ts';
import { boundaryGap, boxOf, distance, edgesOf } from '../../../safety/geometry/plane.ts';
import { speedCap, turnCap } from '../../../safety/rules/limits.ts';
import type { Point, Polygon, Pose } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';
import { describeAction, describeEffect } from '../../state/describe.ts';
import type { Situation } from '../built-in/surroundings.ts';

/** A permitted context, as far as a model is told of it. */
export interface Scene extends Situation {
  people: readonly Point[];
}

/** Each list keeps to what is nearest, so that a large site costs no more tokens than a small one. */
const MAX = { bays: 12, racks: 6, zones: 8, obstacles: 4, occupied: 4, people: 4, inView: 8, violations: 5 } as const;

const placeOf = ({ state, robot }: Scene): Pose => state.readings.base?.pose ?? robot.pose;

function nearest<T>(items: readonly T[], most: number, gap: (item: T) => number): T[] {
  return items
    .map((item) => ({ item, gap: gap(item) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, most)
    .map(({ item }) => item);
}

/** The nearest few, with the wanted one first wherever it is. */
function nearestPosed<T extends { id: string; pose: Pose }>(
  scene: Scene,
  items: readonly T[],
  most: number,
  wanted?: string,
): T[] {
  return nearest(items, most, ({ id, pose }) => (id === wanted ? -1 : distance(pose, placeOf(scene))));
}

function nearestAreas(scene: Scene, areas: readonly { polygon: Polygon }[], most: number): object[] {
  const [x, y] = placeOf(scene);
  return nearest(areas, most, ({ polygon }) => boundaryGap([x, y], edgesOf(polygon))).map(({ polygon, ...rest }) => {
    const { minX, minY, maxX, maxY } = boxOf(polygon);
    return { ...rest, box: [minX, minY, maxX, maxY] };
  });
}

export const unlessEmpty = <T>(items: readonly T[] | undefined): readonly T[] | undefined =>
  items?.length ? items : undefined;

/** What does not change during a task. An area is given by its box: least x and y, then greatest. */
export function siteBrief(scene: Scene, wantedBay?: string): object {
  const { site, robot, state, identity } = scene;
  const { maxForce, maxProbeDistance, clearance } = site.policy;
  const [maxSpeed, maxTurnRate] = [speedCap(site.policy, robot, state).limit, turnCap(site.policy, robot).limit];
  const { minX, minY, maxX, maxY } = boxOf(robot.footprint);
  const { ownArm } = state.abilities;
  const nearBays = nearestPosed(scene, site.bays, MAX.bays, wantedBay);
  const lacks = (['arm', 'force', 'camera'] as const)
    .filter((ability) => !state.abilities[ability])
    .map((ability) => (ability === 'arm' && ownArm ? 'probe' : ability));
  return {
    role: identity.role,
    robot: {
      id: robot.id,
      footprint: [minX, minY, maxX, maxY],
      reach: ownArm?.reach ?? robot.arm.reach,
      lacks: unlessEmpty(lacks),
    },
    limits: { maxSpeed, maxTurnRate, maxForce, maxProbeDistance, clearance },
    bounds: site.bounds,
    // In the site's order, so that an endpoint can keep this part from task to task.
    bays: site.bays.filter((bay) => nearBays.includes(bay)).map(({ id, pose, size }) => ({ id, pose, size })),
    racks:
      site.racks &&
      nearestPosed(scene, site.racks, MAX.racks).map(({ id, pose, size, slots, levels }) => ({
        id,
        pose,
        size,
        slots,
        levels,
      })),
    zones: nearestAreas(scene, site.zones, MAX.zones),
    obstacles: nearestAreas(scene, site.obstacles, MAX.obstacles),
    inAll: { bays: site.bays.length, zones: site.zones.length, obstacles: site.obstacles.length },
    hasMap: site.map && true,
  };
}

export function cartonsBrief(scene: Scene, cartons: readonly Carton[], most: number, wanted?: string): object[] {
  return nearestPosed(scene, cartons, most, wanted).map(({ elevation, ...carton }) => ({
    ...carton,
    elevation: elevation || undefined,
    location: slotAt(scene.site, { ...carton, elevation })?.id,
  }));
}

/** What a step may have changed. */
export function robotBrief(scene: Scene): object {
  const { readings, load, latch, occupied } = scene.state;
  return {
    pose: readings.base?.pose ?? null,
    load: load?.id ?? null,
    latch,
    inView: unlessEmpty(readings.camera?.inView.slice(0, MAX.inView)),
    people: unlessEmpty(nearest(scene.people, MAX.people, (person) => distance(person, placeOf(scene)))),
    unmapped: unlessEmpty(nearestAreas(scene, occupied, MAX.occupied)),
  };
}

export function rulingBrief(ruling: Pick<StepReport, 'verdict' | 'violations' | 'suggestion'>): object {
  const { verdict, violations, suggestion } = ruling;
  const shown = violations.slice(0, MAX.violations).map(({ rule, message, at }) => ({ rule, message, at }));
  return { verdict, violations: unlessEmpty(shown), suggestion };
}

/** The verdict on a proposal, what the robot did, and how the readings compare with the prediction. */
export function reportBrief(report: StepReport): object {
  const { proposal, action, verdict, effect, checks, outcome, reason } = report;
  const unmet = checks?.filter((check) => !holds(check));
  return {
    receipt: proposal,
    proposed: describeAction(action),
    ...rulingBrief(report),
    effect: effect && describeEffect(effect),
    unmet: unlessEmpty(unmet?.map(({ quantity, predicted, observed }) => ({ quantity, predicted, observed }))),
    outcome,
    // A denial's reason only repeats its violations.
    reason: verdict === 'deny' ? undefined : reason,
  };
}
