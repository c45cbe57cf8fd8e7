import { TICK } from '../../adapters/ports/link.ts';
import { boxOf, poseIntoFrame, rectangle } from '../../safety/geometry/plane.ts';
import { scanPoints } from '../../safety/monitor/scan.ts';
import { checkSensors, soundReading } from '../../safety/monitor/sensors.ts';
import { ageLimit } from '../../safety/rules/readiness.ts';
import type { ActionOf } from '../../safety/schema/action.ts';
import type { Sensor } from '../../safety/schema/readings.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';
import { slotAt } from '../../safety/space/racks.ts';
import type { Controls } from './controls.ts';
import { rounded } from './senses.ts';

const WATCH_SECONDS = 1;
const WIDEST_GAP = 0.5;
/** Returns this near to the carton's own outline are the carton. */
const OWN = 0.03;

/** Watches the readings for a second. The link is sound if odometry keeps coming. */
export async function checkReadings(controls: Controls, subject: 'link' | 'sensors', maxAge: number): Promise<void> {
  const { abilities } = controls.link;
  const extras = (['arm', 'ownArm', 'force', 'camera', 'people'] as const).filter((sensor) => abilities[sensor]);
  const sensors: Sensor[] = subject === 'link' ? ['base'] : ['base', 'scan', ...extras];
  const faulty = new Set<Sensor>();
  for (let ticks = 0; ticks * TICK < WATCH_SECONDS; ticks += 1) {
    await controls.tick();
    for (const sensor of sensors) {
      if (checkSensors(controls.readings, [sensor], ageLimit(sensor, maxAge))) faulty.add(sensor);
    }
  }
  controls.findings.faultySensors = [...faulty];
}

/** Measures from the scan how much room there is beside a carton, which tells whether it may be wedged. */
export async function inspectSide(
  controls: Controls,
  { target, side }: ActionOf<'inspect'>,
  state: State,
  site: Site,
): Promise<void> {
  const carton = state.cartons.find(({ id }) => id === target);
  await controls.tick();
  const [scan, base] = [soundReading(controls.readings, 'scan'), controls.senses.tracker.tracked];
  if (!side || !carton || !scan || !base) return;
  const box = boxOf(rectangle(poseIntoFrame(base.pose, carton.pose), carton.size));
  const slot = slotAt(site, carton);
  if (slot) {
    // The scan cannot look into a rack, so this is from where the camera has seen the carton between the uprights.
    const room = boxOf(rectangle(poseIntoFrame(base.pose, slot.pose), slot.size));
    controls.findings.sideGap = rounded(Math.max(0, side === 'left' ? room.maxY - box.maxY : box.minY - room.minY));
    return;
  }
  const gaps = scanPoints(scan, box.maxX + box.maxY - box.minY + WIDEST_GAP)
    .filter(([x]) => x >= box.minX - OWN && x <= box.maxX)
    .map(([, y]) => (side === 'left' ? y - box.maxY : box.minY - y));
  controls.findings.sideGap = rounded(Math.min(WIDEST_GAP, ...gaps.filter((gap) => gap > OWN)));
}
