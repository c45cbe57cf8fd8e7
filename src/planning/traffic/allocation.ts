import { distance, intoFrame } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';

/** In metres of driving: for each robot that is bound for the same aisle, for each that is bound for the same bay, and for each older line that is passed over. */
const COST = { aisle: 25, bay: 20, passed: 0.1 } as const;
/** With more robots than this on their way to one bay, the next would only queue there. */
const MAX_AT_BAY = 3;
/** In metres. Cartons on the floor that are this near are fetched from one spot, and racks this far apart share an aisle. */
const NEAR = { floor: 1.5, racks: 3 } as const;

export interface Line {
  index: number;
  carton: Carton;
  bay: string;
}

function shareAnAisle(site: Site, a: Carton, b: Carton): boolean {
  const rack = slotAt(site, a)?.rack;
  if (!rack) return distance(a.pose, b.pose) < NEAR.floor;
  const [along, across] = intoFrame(rack.pose)(b.pose);
  return Math.abs(along) <= rack.size[0] / 2 && across > -rack.size[1] / 2 && across < NEAR.racks;
}

/** The line that a robot should take next, of those that are open, the oldest first. It keeps robots out of each other's way. */
export function bestLine(site: Site, from: Pose, open: readonly Line[], inHand: readonly Line[]): Line | undefined {
  let best: { line: Line; cost: number } | undefined;
  for (const [passed, line] of open.entries()) {
    const atBay = inHand.filter(({ bay }) => bay === line.bay).length;
    const least = distance(from, line.carton.pose) + COST.bay * atBay + COST.passed * passed;
    if (atBay >= MAX_AT_BAY || (best && least >= best.cost)) continue;
    const cost = least + COST.aisle * inHand.filter(({ carton }) => shareAnAisle(site, line.carton, carton)).length;
    if (!best || cost < best.cost) best = { line, cost };
  }
  return best?.line;
}
