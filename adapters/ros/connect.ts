import type { RobotSpec } from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { type RobotAddress, resolveAddress } from './address.ts';
import { RosLink } from './link.ts';
import type { Profile } from './profile.ts';
import { FrameTree } from './sense/frames.ts';

export type { RosDescription, RosLink } from './link.ts';

export interface ConnectOptions extends RobotAddress {
  robot: RobotSpec;
  /** Only reads: nothing is advertised or published. */
  shadow?: boolean;
  /** The site's, which tell a carton's name from a tracking id. */
  cartonIds?: readonly string[];
}

/** Resolves once every needed reading has arrived. Otherwise it throws InputError, and leaves nothing open. */
export async function connectRos({ robot, shadow = false, cartonIds, ...address }: ConnectOptions): Promise<RosLink> {
  const target = resolveAddress(address);
  const sensing = { cartonIds, frames: new FrameTree() };
  try {
    return await RosLink.open({ ...target, ...sensing, robot, shadow });
  } catch (error) {
    throw cannotConnect(target, error);
  }
}

export function cannotConnect({ url, profile }: { url: string; profile: Profile }, error: unknown): InputError {
  const causes = (error instanceof Error ? error.message : String(error)).split('\n');
  const lead = `cannot use the robot at ${url} with the profile "${profile.name}":`;
  return new InputError([lead, ...causes].join(causes.length > 1 ? '\n  ' : ' '));
}
