// A real robot keeps one log, so that its latch and its load are never forgotten by reaching it in another way.
import { lookup } from 'node:dns/promises';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { decodeSite } from '../../../adapters/files/site-codec.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { explained } from '../../log/errors.ts';
import { homeFolder } from '../../log/home.ts';
import { readRecords, readSideFile } from '../../log/reader.ts';
import { type BodyOf, bodySchema } from '../../log/records/record.ts';
import { folderName, inLogs, logNames } from './folders.ts';

/** The profile tells `sim` from the robot that it stood in for. */
export interface RobotName {
  site: string;
  robot: string;
  profile: string;
}

interface Kept {
  dir: string;
  run: BodyOf<'run'>;
  /** Where the robot was last reached, and with which profile. */
  url: URL;
  profile: string;
  /** When a checkpoint was last put into the folder. */
  writtenAt: number;
}

const NAMED_BY_ADDRESS = /-[\da-f]{8}$/;
const noteOf = (dir: string): string => join(homeFolder(), 'robots', `${basename(dir)}.txt`);

function urlOf(address: string): URL {
  if (!URL.canParse(address)) throw new InputError('--connect needs an address such as ws://robot:9090.');
  return new URL(address);
}

async function keptIn(dir: string): Promise<Kept | undefined> {
  for await (const record of readRecords(dir, { allowTorn: true })) {
    const run = bodySchema.parse(record);
    if (run.type !== 'run' || run.source.kind !== 'robot') return undefined;
    const { details } = run.source;
    const noted = await readFile(noteOf(dir), 'utf8').catch(() => `${details.url}\n${details.profile}`);
    const [url = '', profile = ''] = noted.split('\n');
    return { dir, run, url: new URL(url), profile, writtenAt: (await stat(dir)).mtimeMs };
  }
  return undefined;
}

/** The one that was last written comes first. A log that cannot be read says so when it is opened. */
async function keptLogs(): Promise<Kept[]> {
  const names = (await logNames()).filter((name) => NAMED_BY_ADDRESS.test(name));
  const logs = await Promise.all(names.map((name) => keptIn(inLogs(name)).catch(() => undefined)));
  return logs.filter((log) => log !== undefined).sort((a, b) => b.writtenAt - a.writtenAt);
}

async function addressesOf({ hostname }: URL): Promise<string[]> {
  const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

async function isSamePlace(a: URL, b: URL): Promise<boolean> {
  const pathOf = ({ pathname }: URL): string => pathname.replace(/\/+$/, '');
  if (a.port !== b.port || pathOf(a) !== pathOf(b)) return false;
  if (a.hostname === b.hostname) return true;
  const [ours, theirs] = await Promise.all([addressesOf(a), addressesOf(b)]);
  return ours.some((address) => theirs.includes(address));
}

function isOf({ dir, run }: Kept, { site, robot }: RobotName): boolean {
  return run.robot === robot && decodeSite(readSideFile(dir, run.site, run.files[run.site] ?? '')).name === site;
}

/**
 * The log of the named robot, wherever it was reached before, or else the log of whatever was last at this address.
 * `movedFrom` is the robot's earlier address, if that led elsewhere.
 */
export async function robotLog(address: string, name?: RobotName): Promise<{ dir: string; movedFrom?: string }> {
  const url = urlOf(address);
  const logs = await keptLogs();
  const isHere = await Promise.all(logs.map((log) => isSamePlace(log.url, url)));
  const here = logs.filter((_, index) => isHere[index]);
  const own = logs.filter((log) => name && (here.includes(log) || log.profile === name.profile) && isOf(log, name));
  const found = own.find((log) => here.includes(log)) ?? own[0] ?? here[0];
  if (!found) return { dir: inLogs(folderName(url.host, url.host + url.pathname)) };
  return { dir: found.dir, ...(!here.includes(found) && { movedFrom: found.url.href }) };
}

/** So that a command which is given only an address finds the log, without reading each to its end. */
export async function noteAddress(dir: string, { url, profile }: { url: string; profile: string }): Promise<void> {
  const path = noteOf(dir);
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, `${url}\n${profile}\n`, { flush: true });
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
}
