import type { Lanes, Wish } from '../../../adapters/ports/traffic.ts';
import { boxAround } from '../../../safety/fleet/capsule.ts';
import { distance, fromFrame } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import { leavesRoom, wishesBarred } from './room.ts';
import type { Destination } from './route.ts';
import { type Situation, Surroundings } from './surroundings.ts';

const RANGES = [0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6.5, 8, 10, 12.5, 15, 20, 25, 32, 40];
const BEARINGS = 24;
const ENOUGH = 120;
/** In metres of detour: for waiting where a robot is about to pass, and where one will work. */
const PENALTY = { passed: 3, atWork: 4 } as const;
const NEAR_A_BAY = 1.5;

/**
 * Places to wait at, and those of them where no robot stands. They leave every older wish its way. A crowded floor may
 * have no such place, and then the oldest wish that the robot bars goes first, so that someone can always go on.
 */
export function asides(situation: Situation, lanes: Lanes): { spots: Destination[]; free: Destination[] } {
  const [wishes, berthed] = [lanes.olderWishes(), lanes.berthed()];
  const clearOf = (kept: readonly Wish[]): ReturnType<typeof asides> => {
    const spots = spotsClearOf(situation, lanes, kept);
    return { spots, free: spots.filter(({ pose }) => leavesRoom(situation, pose, berthed)) };
  };
  const ofAll = clearOf(wishes);
  if (ofAll.free.length > 0) return ofAll;
  const first = Math.min(...wishesBarred(situation, wishes).map(({ rank }) => rank));
  const oldest = wishes.filter(({ rank }) => rank <= first);
  return oldest.length < wishes.length ? clearOf(oldest) : ofAll;
}

function spotsClearOf(situation: Situation, lanes: Lanes, wishes: readonly Wish[]): Destination[] {
  const around = new Surroundings(situation);
  const [start, drives] = [around.start, lanes.drives()];
  const passing = drives.map((capsule) => ({ space: [capsule], box: boxAround([capsule]) }));
  const found: Destination[] = [];
  const consider = (pose: Pose): void => {
    if (!around.canTurnAt(pose) || !leavesRoom(situation, pose, wishes)) return;
    const isAtWork = situation.site.bays.some(
      (bay) => distance(bay.pose, pose) < Math.max(...bay.size) / 2 + NEAR_A_BAY,
    );
    const isPassed = !leavesRoom(situation, pose, passing);
    found.push({ pose, penalty: PENALTY.passed * Number(isPassed) + PENALTY.atWork * Number(isAtWork) });
  };
  consider(situation.robot.pose);
  for (const range of RANGES) {
    for (let index = 0; index < BEARINGS && found.length < ENOUGH; index += 1) {
      const yaw = (2 * Math.PI * index) / BEARINGS;
      consider([...fromFrame([start[0], start[1], yaw], [range, 0]), yaw]);
    }
  }
  return found;
}
