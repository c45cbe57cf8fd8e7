import { InputError } from '../../adapters/input-error.ts';
import { didYouMean, printable } from '../../adapters/text.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';

/** The robot of that id, or the site's first. */
export function robotOf(site: Site, id?: string): RobotSpec {
  const robot = site.robots.find((each) => id === undefined || each.id === id);
  if (robot) return robot;
  const ids = site.robots.map((each) => each.id);
  throw new InputError(
    printable(`The site has no robot "${id}".${didYouMean(id ?? '', ids) || ` It has ${ids.join(', ')}.`}`),
  );
}
