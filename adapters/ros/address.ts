import { X509Certificate } from 'node:crypto';
import { readText } from '../files/text.ts';
import { InputError } from '../input-error.ts';
import { type Clock, systemClock } from './clock.ts';
import { loadProfile, type Profile } from './profile.ts';
import { type Dial, parseEndpoint, webSocketDial } from './wire/socket.ts';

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

function readAuthorities(file: string): string {
  const pem = readText(file, MAX_CA_FILE);
  try {
    new X509Certificate(pem);
  } catch {
    throw new InputError(`${file}: holds no certificate in PEM form`);
  }
  return pem;
}
