import Flatbush from 'flatbush';
import type { Pose } from '../../safety/schema/basics.ts';
import { counted, LIMITS } from './limits.ts';
import type { PlacedSiteFile } from './site-file.ts';
import { type KeyPath, type Problem, quoted } from './source.ts';

const MAX_PILES = 20;
const MAX_NAMED = 5;

interface Placed {
  id: string;
  pose: Pose;
  /** Of the largest circle inside its outline. */
  radius: number;
  path: KeyPath;
}

function pilesOf(cartons: Placed[]): Problem[] {
  if (cartons.length <= LIMITS.pile) return [];
  const centres = new Flatbush(cartons.length);
  for (const { pose } of cartons) centres.add(pose[0], pose[1]);
  centres.finish();
  const told = new Set<number>();
  const problems: Problem[] = [];
  for (const [index, { pose, radius, path }] of cartons.entries()) {
    if (told.has(index)) continue;
    const pile = centres.neighbors(pose[0], pose[1], Infinity, radius);
    if (pile.length <= LIMITS.pile) continue;
    for (const member of pile) told.add(member);
    const first = pile.sort((a, b) => a - b).slice(0, MAX_NAMED);
    const names = `${first.map((member) => quoted(cartons[member]?.id ?? '')).join(', ')} and ${counted(pile.length - MAX_NAMED)} more`;
    const message = `${counted(pile.length)} cartons are piled at [${pose[0]}, ${pose[1]}]: ${names}. The limit is ${LIMITS.pile} on one spot. Give each its own pose.`;
    if (problems.push({ path, message }) === MAX_PILES) break;
  }
  return problems;
}

/** Planning, lint and the twin's physics each pay for every pair of cartons that overlap, whatever their elevations. */
export function pileProblems({ cartons }: PlacedSiteFile): Problem[] {
  const listed = cartons.map(
    ({ id, pose, size }, index): Placed => ({
      id,
      pose,
      radius: Math.min(...size) / 2,
      path: ['cartons', index, 'pose'],
    }),
  );
  const problems = pilesOf(listed);
  if (problems.length > 0 || !cartons.some(({ twin }) => twin?.pose)) return problems;
  return pilesOf(
    listed.map((carton, index) => {
      const pose = cartons[index]?.twin?.pose;
      return pose ? { ...carton, pose, path: ['cartons', index, 'twin', 'pose'] } : carton;
    }),
  );
}
