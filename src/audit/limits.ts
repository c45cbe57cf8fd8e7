import { counted } from '../../adapters/files/limits.ts';
import { pointCountProblems } from '../../adapters/files/site-checks.ts';
import { decodeSite } from '../../adapters/files/site-codec.ts';
import type { Grid, Site } from '../../safety/schema/site.ts';
import { readSideFile } from '../log/reader.ts';
import type { RecordOf } from '../log/records/record.ts';
import type { TwinPast } from '../runtime/twin/past.ts';
import type { Ledger } from '../state/ledger.ts';
import type { World } from '../state/world.ts';

/** Whoever holds the key can sign anything. Past one of these the audit gives up with a finding. */
export const AUDIT_LIMITS = {
  open: 10_000,
  cartons: 200_000,
  occupiedCells: 200_000,
  /** On all the lists that a snapshot remembers. */
  picks: 5_000_000,
  /** In one map or mask. The authority indexes an edge for each. */
  mapCorners: 2_000_000,
  /** In one side file. A parser that lists a fault for each needs some 300 bytes apiece. */
  fileValues: 2_000_000,
  /** The loop cuts an action off at a quarter of a million characters. */
  proposalBytes: 1 << 20,
  /** For one block of the log, which takes milliseconds. */
  blockSeconds: 120,
  /** Of the twin's clock, from one record to the next. */
  idleSeconds: 24 * 3600,
  /** Of wall time, to simulate what lies between two records. */
  simulationSeconds: 600,
  /** Of the simulation's heap. */
  simulationMegabytes: 1024,
} as const;

const [COMMA, BRACKET] = Buffer.from(',[');

function requireAtMost(count: number, limit: number, what: string): void {
  if (count > limit) throw new RangeError(`the log has more than ${counted(limit)} ${what}.`);
}

export function requireBoundedWorld({ open, cartons, cells }: World): void {
  requireAtMost(open.size, AUDIT_LIMITS.open, 'proposals and tasks without an end');
  requireAtMost(cartons.size, AUDIT_LIMITS.cartons, 'cartons in the warehouse at once');
  requireAtMost(cells.size, AUDIT_LIMITS.occupiedCells, 'occupied cells at once');
}

export function requireBoundedPast({ since, events, stocked }: TwinPast): void {
  requireAtMost(since.length + events.length + stocked.size, AUDIT_LIMITS.cartons, 'changes to the twin by hand');
}

export function requireBoundedLedger({ shifts }: Ledger): void {
  const picks = shifts.reduce((sum, { ordered }) => sum + ordered.length, 0);
  requireAtMost(picks, AUDIT_LIMITS.picks, 'picks on its lists at once');
}

function cornersOf({ width, cells }: Grid): number {
  let corners = 0;
  for (let at = 0; at < cells.length; at += 1) {
    const [here, left, below, across] = [cells[at], cells[at - 1], cells[at - width], cells[at - width - 1]];
    if (!(here === left && below === across) && !(here === below && left === across)) corners += 1;
  }
  return corners;
}

/** The bytes of a JSON side file that a record names. */
export function fileWithinLimits(dir: string, name: string, files: Record<string, string> = {}): Buffer {
  const bytes = readSideFile(dir, name, files[name] ?? '');
  let values = 0;
  for (let at = 0; at < bytes.length; at += 1) if (bytes[at] === COMMA || bytes[at] === BRACKET) values += 1;
  requireAtMost(values, AUDIT_LIMITS.fileValues, `values in ${name}`);
  return bytes;
}

export function siteWithinLimits(dir: string, run: RecordOf<'run'>): Site {
  const site = decodeSite(fileWithinLimits(dir, run.site, run.files), run.site);
  const [tooMany] = pointCountProblems([...site.obstacles, ...site.zones]);
  if (tooMany) throw new RangeError(`${run.site}: ${tooMany.message}`);
  for (const grid of [site.map, site.keepoutMask, site.speedMask?.grid]) {
    if (grid) requireAtMost(cornersOf(grid), AUDIT_LIMITS.mapCorners, 'corners in one map');
  }
  return site;
}
