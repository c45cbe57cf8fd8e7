import { poseFromFrame, poseIntoFrame } from '../geometry/plane.ts';
import { moved, possibleOffsets } from '../localization/doubt.ts';
import type { Pose } from '../schema/basics.ts';
import type { Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';
import { type Case, required } from './case.ts';
import type { Pass } from './clearance.ts';

/** The same passes from wherever else the scan says that the robot may stand, with the chosen regions that they meet. */
export function doubtedPasses(
  { state }: Case,
  space: Space,
  start: Pose,
  passes: readonly Pass[],
  range: number,
  isChosen: (region: Region, pass: Pass) => boolean,
): Pass[] {
  const fit = required(state.readings.fit, 'the fit of the scan');
  const radius = Math.max(0, ...passes.map(({ shape }) => shape.radius));
  return possibleOffsets(fit, radius, 2 * fit.error).flatMap((offset) =>
    passes.map((pass) => {
      const motion = {
        ...pass.motion,
        from: poseFromFrame(moved(start, offset), poseIntoFrame(start, pass.motion.from)),
      };
      const near = space.encounters(pass.shape, motion, range, (region) => isChosen(region, pass));
      return { ...pass, motion, near, isDoubted: true };
    }),
  );
}
