import type { Berthed, Lanes } from '../../../adapters/ports/traffic.ts';
import { asides } from './asides.ts';
import type { Job, Steps } from './job.ts';
import { avoiding, spaceOfMove, wishesBarred } from './room.ts';
import type { Destination, Route } from './route.ts';
import { poseOf, type Situation } from './surroundings.ts';

export type Search = <D extends Destination>(
  situation: Situation,
  destinations: readonly D[],
) => Promise<Route<D> | undefined>;

export const stuck = (lanes: Lanes): Berthed[] => lanes.berthed().filter(({ isStuck }) => isStuck);

/** Gets out of the way of older wishes. Gives whether the robot has moved. */
export async function* giveWay(job: Job, lanes: Lanes, search: Search): Steps<boolean> {
  const { context } = job;
  const barred = wishesBarred(context, lanes.olderWishes());
  if (barred.length === 0) {
    lanes.wishFirst();
    return false;
  }
  const [{ spots, free }, berthed] = [asides(context, lanes), lanes.berthed()];
  const route = await search(avoiding(context, berthed), free);
  if (route) {
    lanes.wishFirst();
    const report = yield* job.act({ action: route.action, why: `give way to ${barred[0]?.robot}` });
    if (report.effect?.status === 'stopped' && report.effect.cause !== 'request' && job.isStillAt(poseOf(context)))
      job.heldUp(`on the way aside: ${report.reason}`, poseOf(context));
    return true;
  }
  // It is shut in, so others have to make room first. Those that it gives way to are asked last.
  const isOwed = ({ robot, isStuck }: Berthed): boolean => isStuck || barred.some((wish) => wish.robot === robot);
  const wayOut =
    (await search(avoiding(context, berthed.filter(isOwed)), spots)) ??
    (await search(avoiding(context, stuck(lanes)), spots));
  lanes.wishFirst(wayOut && spaceOfMove(context, wayOut.action), Math.min(...barred.map(({ rank }) => rank)));
  return false;
}
