import { clamp, polygonToPolygon } from './geometry.ts';
import type { World } from './physics/world.ts';
import type { Happening, HappeningOf, Pose } from './types.ts';

/** Nothing is dropped nearer to the robot than this. */
const DROP_ROOM = 0.01;
/** Sums of seconds are not exact, and an event must not slip a tick for that. */
const DUST = 1e-9;

/** A pose that has drifted stays where it has got to. */
function endOf(event: Happening): number {
  if ('carton' in event) return event.at;
  return event.type === 'drift' ? Infinity : event.at + (event.seconds ?? Infinity);
}

function offsetOf(event: HappeningOf<'poseJump' | 'drift'>, now: number): Pose {
  if (event.type === 'poseJump') return event.offset;
  const seconds = clamp(now - event.at, 0, event.seconds);
  return [event.rate[0] * seconds, event.rate[1] * seconds, event.rate[2] * seconds];
}

const SENSOR_FAULTS: ReadonlySet<Happening['type']> = new Set(['glitch', 'blind', 'poseJump', 'drift']);

export const foolsSensor = ({ type }: Happening): boolean => SENSOR_FAULTS.has(type);

/** What happens to the twin from outside, and when it ends. */
export class Events {
  /** How far localization is off. */
  offset: Pose = [0, 0, 0];
  glitches: HappeningOf<'glitch'>[] = [];
  blindSectors: HappeningOf<'blind'>[] = [];
  /** In seconds. */
  delay = { readings: 0, commands: 0 };
  /** The earliest last. */
  private readonly coming: Happening[];
  private running: Happening[] = [];
  private dropped: HappeningOf<'drop'>[] = [];

  constructor(
    private readonly world: World,
    events: readonly Happening[],
    now: number,
  ) {
    // A resumed world has its cartons where earlier moves, and whatever came after them, have left them.
    const due = events.filter(({ type, at }) => type !== 'move' || at >= now - DUST);
    this.coming = due.toSorted((a, b) => a.at - b.at).reverse();
  }

  start(event: Happening): void {
    if (event.type === 'bolt') {
      const carton = this.world.carton(event.carton);
      if (carton) carton.bolted = event.bolted;
      for (const world of this.world.floor.worlds) world.rearranged();
    } else if (event.type === 'move') {
      const carton = this.world.carton(event.carton);
      if (carton) this.world.putDown(carton, [...event.pose], event.elevation);
    } else {
      this.running.push(event);
    }
  }

  update(now: number): void {
    while ((this.coming.at(-1)?.at ?? Infinity) <= now + DUST) this.start(this.coming.pop() as Happening);
    if (this.running.length === 0) return;
    this.running = this.running.filter((event) => endOf(event) > now + DUST);
    this.glitches = this.ofType('glitch');
    this.world.base.veer = this.ofType('veer').reduce((sum, { turnRate }) => sum + turnRate, 0);
    this.blindSectors = this.ofType('blind');
    this.world.base.slip = Math.max(0, ...this.ofType('slip').map(({ share }) => share));
    const delays = this.ofType('delay');
    this.delay = {
      readings: Math.max(0, ...delays.map(({ readings }) => readings)),
      commands: Math.max(0, ...delays.map(({ commands }) => commands)),
    };
    this.offset = [...this.ofType('poseJump'), ...this.ofType('drift')]
      .map((event) => offsetOf(event, now))
      .reduce<Pose>((sum, offset) => [sum[0] + offset[0], sum[1] + offset[1], sum[2] + offset[2]], [0, 0, 0]);
    this.updateDrops();
  }

  private ofType<T extends Happening['type']>(type: T): HappeningOf<T>[] {
    return this.running.filter((event): event is HappeningOf<T> => event.type === type);
  }

  /** A drop onto the robot waits until the robot has left. */
  private updateDrops(): void {
    const { world, dropped } = this;
    const lying = this.ofType('drop').filter(
      (drop) =>
        dropped.includes(drop) || world.outline.every((part) => polygonToPolygon(part, drop.polygon) > DROP_ROOM),
    );
    if (lying.length === dropped.length && lying.every((drop, index) => drop === dropped[index])) return;
    this.dropped = lying;
    world.setDropped(lying);
  }
}
