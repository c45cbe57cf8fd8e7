import { distance, fromFrame, pointGap, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Rack } from '../../../safety/schema/site.ts';
import { facingYaw, type Slot, slotAt, slotOf } from '../../../safety/space/racks.ts';
import { faceOf, isInPlainView } from '../../evidence/count.ts';
import { onceCleared } from './docks.ts';
import type { Job, Steps } from './job.ts';
import type { Destination } from './route.ts';
import { poseOf, Surroundings } from './surroundings.ts';
import { drive, getClear, stowArm } from './travel.ts';
import { thatFit } from './vantage.ts';

/** From the front edge to the face, the best first: from far off, one look takes in more slots. */
const GAPS = [1.5, 1.1, 0.8, 0.55, 0.4, 0.25, 0.15];
/** As a share of the distance to the face, how far past the next slot to stand. */
const PAST = [0.5, 0.25, 0];
/** Wider than what makes a look count, since people move on. */
const BERTH = 0.8;
const MAX_TRIES = 3;

/** The poses that have this slot in plain view, with as many of the later ones as can be. */
function viewsOf(around: Surroundings, slot: Slot, open: readonly Slot[]): Destination[] {
  const { site, robot } = around.situation;
  const wanted = GAPS.flatMap((gap) =>
    PAST.map((share): Pose => {
      const out = gap + frontEdge(robot);
      const [x, y] = poseFromFrame(slot.pose, [share * out, slot.size[1] / 2 + out, 0]);
      return [x, y, facingYaw(slot)];
    }),
  );
  const seen = (pose: Pose): number => open.filter((each) => isInPlainView(site, around.space, pose, each)).length;
  return thatFit(
    around,
    wanted.map((pose) => ({ pose, penalty: 0 })),
  )
    .filter(({ pose }) => isInPlainView(site, around.space, pose, slot))
    .map(({ pose }) => ({ pose, penalty: -2 * seen(pose) + (around.canTurnAt(pose) ? 0 : 3) }));
}

/** The slots that the last step had in plain view, as far as a planner can tell. */
function seenNow({ context }: Job, open: readonly Slot[]): Slot[] {
  const { site, state, people, history } = context;
  if (history.at(-1)?.outcome !== 'verified' || !state.readings.camera) return [];
  const [pose, { space }] = [poseOf(context), new Surroundings(context)];
  const isClear = (slot: Slot): boolean =>
    people.every((person) => pointGap(person, [fromFrame(pose, [0, 0]), faceOf(slot)]) > BERTH);
  return open.filter((slot) => isInPlainView(site, space, pose, slot) && isClear(slot));
}

/** A carton that is believed to be there and does not show gets a longer look, which the beliefs then take in. */
async function* lookAgain(job: Job, columns: readonly Slot[]): Steps<void> {
  const { site, state } = job.context;
  const isAbsent = ({ id }: { id: string }): boolean => !state.readings.camera?.inView.includes(id);
  const absent = state.cartons.find(
    (carton) =>
      columns.some(({ pose, size }) => distance(pose, carton.pose) < size[0] + size[1]) &&
      isAbsent(carton) &&
      columns.some(({ pose }) => distance(pose, slotAt(site, carton)?.pose ?? carton.pose) === 0),
  );
  if (absent) yield* job.act({ action: { type: 'inspect', target: absent.id }, why: 'look for it once more' });
}

/** Drives along a rack's face until each slot has been in plain view, or cannot be. All levels are seen at once. */
export async function* countRack(job: Job, rack: Rack): Steps<void> {
  let open = Array.from({ length: rack.slots }, (_, index) => slotOf(rack, index + 1, 1) as Slot);
  let tries = 0;
  for (let [next] = open; next; [next] = open) {
    yield* stowArm(job);
    yield* getClear(job);
    const views = viewsOf(new Surroundings(onceCleared(job.context), true), next, open);
    const seen = views.length > 0 && (yield* drive(job, views, next.id)) ? seenNow(job, open) : [];
    yield* lookAgain(job, seen);
    tries = seen.includes(next) ? 0 : tries + 1;
    const isHopeless = views.length === 0 || tries >= MAX_TRIES;
    if (isHopeless) tries = 0;
    else if (tries > 0)
      yield* job.act({ action: { type: 'selfCheck', subject: 'sensors' }, why: 'wait for a clear view' });
    open = open.filter((slot) => !seen.includes(slot) && !(isHopeless && slot === next));
  }
}
