import { contains, rectangleAt, seenFrom } from '../geometry.ts';
import type { Layout, Polygon, Pose } from '../types.ts';
import type { Base } from './base.ts';
import type { Carton } from './carton.ts';
import type { Racks } from './racks.ts';

/** A carton that comes in lower than this below a shelf's top is under the shelf. */
const SHELF_LIP = 0.03;

/** What a carton would come to rest on. */
export class Supports {
  private readonly bays: { polygon: Polygon; elevation: number }[];

  constructor(
    private readonly layout: Layout,
    private readonly base: Base,
    private readonly racks: Racks,
  ) {
    this.bays = layout.bays.map(({ pose, size, elevation }) => ({ polygon: rectangleAt(pose, size), elevation }));
  }

  overDeck(carton: Carton): boolean {
    return contains(this.layout.robot.footprint, seenFrom(this.base.pose, carton.pose));
  }

  /** The height at `pose` of a rack's shelf below `height`, the carton's own shelf, a bay or the floor. */
  levelAt({ shelf, size }: Carton, pose: Pose, height: number): number {
    const levels = this.racks.at(pose)?.levels;
    if (levels) return levels.findLast((level) => level <= height + SHELF_LIP) ?? 0;
    const isOwn = contains(rectangleAt(shelf.pose, size), pose) && !this.racks.at(shelf.pose);
    return isOwn ? shelf.elevation : this.groundAt(pose);
  }

  groundAt(pose: Pose): number {
    return this.bays.find(({ polygon }) => contains(polygon, pose))?.elevation ?? 0;
  }

  /** Never above the carton. A load that the pads bear hangs clear of the deck at any height. */
  heightUnder(carton: Carton, hanging: boolean): number {
    if (this.overDeck(carton)) return hanging ? 0 : Math.min(this.layout.robot.arm.deckHeight, carton.height);
    const level = this.levelAt(carton, carton.pose, carton.height);
    return carton.height < level - SHELF_LIP ? 0 : Math.min(level, carton.height);
  }

  /** One step of gravity for a carton that nothing holds, or that `drag` cannot. */
  settle(carton: Carton, drag: number): void {
    const support = this.heightUnder(carton, false);
    carton.airborne = true;
    carton.fall(support, drag);
    carton.onDeck = !carton.airborne && this.overDeck(carton);
  }
}
