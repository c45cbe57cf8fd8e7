import { X509Certificate } from 'node:crypto';
import type { RobotSpec } from '../../safety/schema/site.ts';
import { readText } from '../files/text.ts';
import { InputError } from '../input-error.ts';
import { type Clock, systemClock } from './clock.ts';
import { RosLink } from './link.ts';
import { loadProfile, type Profile } from './profile.ts';
import { FrameTree } from './sense/frames.ts';
import { type Dial, parseEndpoint, webSocketDial } from './wire/socket.ts';

export type { RosDescription, RosLink } from './link.ts';

const MAX_CA_FILE = 4 * 1024 * 1024;

export interface RobotAddress {
  url: string;
  /** A shipped name or a file. The default is `twin`. */
  profile?: string;
  /** The value of the Authorization header. The default is PICKBRIDGE_ROS_AUTH. */
  authorization?: string;
  /** A PEM file of the authorities to trust for wss://. The default is PICKBRIDGE_ROS_CA, then Node's own list. */
  caFile?: string;
  clock?: Clock;
  dial?: Dial;
}

export interface ConnectOptions extends RobotAddress {
  robot: RobotSpec;
  /** Only reads: nothing is advertised or published. */
  shadow?: boolean;
  /** The site's, which tell a carton's name from a tracking id. */
  cartonIds?: readonly string[];
}

export function resolveAddress(address: RobotAddress): { url: string; profile: Profile; clock: Clock; dial: Dial } {
  const { authorization = process.env.PICKBRIDGE_ROS_AUTH, caFile = process.env.PICKBRIDGE_ROS_CA } = address;
  const endpoint = parseEndpoint(address.url, authorization);
  return {
    url: endpoint.shownUrl,
    profile: loadProfile(address.profile),
    clock: address.clock ?? systemClock,
    dial: address.dial ?? webSocketDial(endpoint, caFile ? readAuthorities(caFile) : undefined),
  };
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

function readAuthorities(file: string): string {
  const pem = readText(file, MAX_CA_FILE);
  try {
    new X509Certificate(pem);
  } catch {
    throw new InputError(`${file}: holds no certificate in PEM form`);
  }
  return pem;
}
