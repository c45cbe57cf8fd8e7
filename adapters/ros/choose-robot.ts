import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { didYouMean } from '../text.ts';

/** The robot that `--robot` names, or the site's first. */
export function chooseRobot({ robots }: Site, id: string | undefined): RobotSpec {
  const robot = id === undefined ? robots[0] : robots.find((candidate) => candidate.id === id);
  if (robot !== undefined) return robot;
  const ids = robots.map((candidate) => candidate.id);
  throw new InputError(`--robot: the site has no robot "${id}".${didYouMean(id ?? '', ids)}`);
}
