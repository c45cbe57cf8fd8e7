import { userInfo } from 'node:os';
import { InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Site } from '../../safety/schema/site.ts';

export const siteOption = (): Option => new Option('--site <file>', 'the site file (default: the demo warehouse)');
export const robotOption = (): Option => new Option('--robot <id>', "which of the site's robots (default: the first)");
export const operatorOption = (): Option => new Option('--operator <name>', 'who is acting (default: the local user)');
export const jsonOption = (): Option => new Option('--json', 'print one JSON document');

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return 'local';
  }
}

/** A name on the command line is a claim, so it is never authenticated. */
export function identityFor(site: Pick<Site, 'operators'>, name: string = localUser()): Identity {
  if (name.trim() === '' || name.length > 200) throw new InputError('--operator needs a name of 1 to 200 characters.');
  return (
    site.operators.find((operator) => operator.name.toLowerCase() === name.trim().toLowerCase()) ?? {
      name,
      role: 'operator',
    }
  );
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
