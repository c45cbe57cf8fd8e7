import { InputError } from '../../../adapters/input-error.ts';
import type { Point, Pose, Size } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { siteWithinLimits } from '../limits.ts';
import type { ActionEntry, Entry } from './entries.ts';

/** Where a carton stands from now on. Without a pose it is on the deck, or has left. */
export interface CartonMove {
  id: string;
  pose?: Pose;
  size: Size;
  elevation: number;
}

/** What a drawing of the log needs beside the robot: each run's site, and where the cartons were put. */
export class Scenery {
  /** Why a site could not be read. */
  fault: string | undefined;
  readonly #dir: string;
  readonly #cartons = new Map<string, CartonMove>();
  readonly #moved = new Map<string, CartonMove>();
  /** Those that a drawing has been told of. */
  readonly #shown = new Set<string>();
  #listed = new Map<string, string>();
  #site: { name: string; site: Site | undefined } | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** The site of the run under way. */
  get site(): Site | undefined {
    return this.#site?.site;
  }

  /** Every carton that has not left. */
  get cartons(): ReadonlyMap<string, CartonMove> {
    return this.#cartons;
  }

  note(entry: Entry): void {
    const record = entry.kind === 'action' ? entry.observation : entry.kind === 'event' && entry.record;
    if (record) this.#apply(record);
  }

  /** The moves since this was last asked; at first, every carton. */
  takeMoves(): CartonMove[] {
    const moves = [...this.#moved.values()];
    this.#moved.clear();
    for (const { id, pose } of moves) {
      if (pose) this.#shown.add(id);
      else this.#shown.delete(id);
    }
    return moves;
  }

  #apply(record: LogRecord): void {
    if (record.type === 'run') this.#begin(record);
    else if (record.type === 'stocked') this.#put(record.carton);
    else if (record.type === 'collected') this.#remove(record.carton);
    else if (record.type === 'reconcile' && !record.pose) this.#remove(record.carton);
    else if (record.type === 'reconcile') this.#move(record.carton, record.pose, record.elevation);
    else if (record.type === 'observation') {
      const { load, setDown } = record;
      if (setDown) this.#move(setDown.id, setDown.pose, setDown.elevation);
      if (load) this.#put({ id: load.id, size: load.size, elevation: 0 });
    }
  }

  #begin(run: RecordOf<'run'>): void {
    if (this.#site?.name === run.site) return;
    this.#site = { name: run.site, site: undefined };
    try {
      this.#site.site = siteWithinLimits(this.#dir, run);
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RangeError)) throw error;
      this.fault ??= error.message;
      return;
    }
    // As in the world state, the site file outranks the log only where its entry has changed.
    const before = this.#listed;
    const { cartons } = this.#site.site;
    this.#listed = new Map(cartons.map((carton) => [carton.id, JSON.stringify(carton)]));
    for (const carton of cartons) if (before.get(carton.id) !== this.#listed.get(carton.id)) this.#put(carton);
    for (const id of before.keys()) if (!this.#listed.has(id)) this.#remove(id);
  }

  #put({ id, pose, size, elevation }: CartonMove): void {
    const move = { id, pose, size, elevation };
    this.#cartons.set(id, move);
    if (pose || this.#shown.has(id)) this.#moved.set(id, move);
    else this.#moved.delete(id);
  }

  #move(id: string, pose: Pose | undefined, elevation = 0): void {
    const known = this.#cartons.get(id);
    if (known) this.#put({ ...known, pose, elevation });
  }

  #remove(id: string): void {
    this.#move(id, undefined);
    this.#cartons.delete(id);
  }
}

/** Seconds since the action began, x, y and yaw. An action that moved nothing has the one pose of its decision. */
export function trackOf({ effect, decisions }: ActionEntry): [number, number, number, number][] {
  if (effect?.track.length) return effect.track.map(([at, ...pose]) => [Math.max(0, at - effect.startedAt), ...pose]);
  const pose = decisions.at(-1)?.readings.base?.pose;
  return pose ? [[0, ...pose]] : [];
}

/** Seconds since the action began, and where people were then. */
export function sightingsOf({ effect }: ActionEntry): [number, Point[]][] {
  const sightings = new Map<number, Point[]>();
  for (const [at, x, y] of effect?.people ?? []) {
    const seconds = Math.max(0, Math.round(100 * (at - (effect?.startedAt ?? 0))) / 100);
    const people = sightings.get(seconds) ?? [];
    people.push([x, y]);
    sightings.set(seconds, people);
  }
  return [...sightings];
}

/** The path that was proposed, from where the robot stood. */
export function proposedPath({ action, decisions }: ActionEntry): [number, number][] {
  const from = decisions.at(-1)?.readings.base?.pose;
  return action?.type === 'navigate' && from ? [[from[0], from[1]], ...action.path] : [];
}

const MAX_SECONDS = 86_400;

/** How long it took on the robot's clock. */
export function durationOf({ effect }: ActionEntry): number {
  return effect ? Math.min(MAX_SECONDS, Math.max(0, effect.endedAt - effect.startedAt)) : 0;
}
