import { StateMirror } from '../../../adapters/threads/state-mirror.ts';
import type { Role } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';

/** Each role may be shown another state than the authority, so each has a mirror of its own. */
export type Mirrors = (viewpoint: Role | 'authority') => StateMirror;

export function mirrorsOf(site: Site): Mirrors {
  const mirrors = new Map<string, StateMirror>();
  return (viewpoint) => {
    const mirror = mirrors.get(viewpoint) ?? new StateMirror(site);
    mirrors.set(viewpoint, mirror);
    return mirror;
  };
}
