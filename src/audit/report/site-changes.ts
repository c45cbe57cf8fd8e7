import { isDeepStrictEqual } from 'node:util';
import type { Grid, Site } from '../../../safety/schema/site.ts';
import { sha256 } from '../../log/merkle.ts';

/** What is absent is null. `loosens` is true unless the change is known to allow nothing new. */
export interface Change {
  path: string;
  from: unknown;
  to: unknown;
  loosens: boolean;
}

type Loosens = (from: unknown, to: unknown) => boolean;

const never: Loosens = () => false;
const limitOf = (value: unknown): number => (typeof value === 'number' ? value : Infinity);
const higher: Loosens = (from, to) => limitOf(to) > limitOf(from);
const lower: Loosens = (from, to) => limitOf(to) < limitOf(from);
const unlessAdded: Loosens = (from) => from !== undefined;
const gained: Loosens = (from = [], to = []) => (to as unknown[]).some((each) => !(from as unknown[]).includes(each));
const PRESENCE = ['anywhere', 'zones', 'none'];

/** By the path with `*` for each id. The first match counts. */
const LOOSENING: [RegExp, Loosens][] = [
  [/^(name|cartons|bays|places|robots\.\*\.(pose|battery)|policy\.(monitor\.maxHold|approval\.waitFor))(\.|$)/, never],
  [/^policy\.(clearance|armClearance|people\.(speed|margin|nearDistance)|monitor\.stopMargin)$/, lower],
  [/^robots\.\*\.(reaction|poseError)$/, lower],
  [/^policy\.people\.presence$/, (from, to) => PRESENCE.indexOf(String(to)) > PRESENCE.indexOf(String(from))],
  [/^policy\.approval\.actions$/, (from, to) => gained(to, from)],
  [/^(policy\.(approval\.roles|harmless)|zones\.\*\.roles)$/, gained],
  [/^policy\.(max\w+|permitStartsWithin|wayOut|monitor|approval|people\.(maxForce|creepSpeed))(\.\w+)?$/, higher],
  [/^(zones|robots)\.\*\.(max\w+|braking|turnBraking)$/, higher],
  [/^zones\.\*\.kind$/, (_from, to) => to !== 'keepout'],
  [/^((zones|obstacles|racks)\.\*|keepoutMask|speedMask)$/, unlessAdded],
  [/^operators\.\*$/, (from) => from === undefined],
];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function* walk(path: string[], from: unknown, to: unknown): Generator<Change> {
  if (isDeepStrictEqual(from, to)) return;
  if (isObject(from) && isObject(to)) {
    for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
      const own = (object: Record<string, unknown>): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
      yield* walk([...path, key], own(from), own(to));
    }
    return;
  }
  const pattern = path.map((key, depth) => (depth === 1 && path[0] !== 'policy' ? '*' : key)).join('.');
  const loosens = LOOSENING.find(([paths]) => paths.test(pattern))?.[1](from, to) ?? true;
  yield { path: path.join('.'), from: from ?? null, to: to ?? null, loosens };
}

const digestOf = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 8);
const byId = (list: readonly { id: string }[] = []): object => Object.fromEntries(list.map((each) => [each.id, each]));

function inShort({ cells, ...frame }: Grid, more?: object): string {
  const bytes = new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength);
  return `a grid of ${cells.length} cells (${digestOf([frame, more, sha256(bytes)])})`;
}

/** Lists are keyed by id, and what is large is put in a few words. */
function comparable({ map, keepoutMask, speedMask, cartons, ...site }: Site): object {
  return {
    ...site,
    map: map && inShort(map),
    keepoutMask: keepoutMask && inShort(keepoutMask),
    speedMask: speedMask && inShort(speedMask.grid, { ...speedMask, grid: undefined }),
    cartons: `${cartons.length} listed (${digestOf(cartons)})`,
    operators: Object.fromEntries(site.operators.map((each) => [each.name, each])),
    ...Object.fromEntries(
      (['obstacles', 'zones', 'bays', 'racks', 'places', 'robots'] as const).map((key) => [key, byId(site[key])]),
    ),
  };
}

export const changesBetween = (before: Site, after: Site): Iterable<Change> =>
  walk([], comparable(before), comparable(after));
