import { execFileSync } from 'node:child_process';
import { type Carton, cartonSchema, type Rack } from '../../safety/schema/site.ts';
import { atFace, type Slot } from '../../safety/space/racks.ts';
import { InputError } from '../input-error.ts';
import { locationsCalled, whyNoLocation } from '../locations.ts';
import { entryArguments } from '../package.ts';
import { counted, LIMITS } from './limits.ts';
import { Remarks } from './pick-list-problems.ts';
import { foldedId } from './site-checks.ts';
import type { ListedCarton, PlacedCarton, SiteFile } from './site-file.ts';
import { type KeyPath, type Problem, quoted } from './source.ts';
import type { Stock } from './stock-file.ts';

const USUAL_SIZE = cartonSchema.shape.size.parse(undefined);

/** Puts cartons into the locations that name them, one to each. */
export class Stocking {
  readonly #racks: readonly Rack[];
  readonly #taken = new Map<string, string>();

  constructor(racks: readonly Rack[]) {
    this.#racks = racks;
  }

  slot(code: string): Slot | string {
    const [slot, other] = locationsCalled(code, this.#racks);
    return slot && !other ? slot : whyNoLocation(code, this.#racks);
  }

  /** Where it then stands, or why it cannot. */
  put({ id, size }: Pick<Carton, 'id' | 'size'>, code: string): Pick<Carton, 'pose' | 'elevation'> | string {
    const slot = this.slot(code);
    if (typeof slot === 'string') return slot;
    const other = this.#taken.get(slot.id);
    if (other !== undefined) return `${slot.id} holds ${quoted(other)} already, and a location holds one carton.`;
    this.#taken.set(slot.id, id);
    return { pose: atFace(slot, size), elevation: slot.elevation };
  }
}

function placed(listed: ListedCarton, stocking: Stocking, path: KeyPath): PlacedCarton | Problem {
  const { location, pose, elevation, twin: truth, ...carton } = listed;
  const at = (...keys: string[]): KeyPath => [...path, ...keys];
  if (location !== undefined && (pose || elevation !== undefined))
    return { path: at('location'), message: 'stands in place of pose and elevation. Give one or the other.' };
  const place = location === undefined ? pose && { pose, elevation: elevation ?? 0 } : stocking.put(carton, location);
  if (!place) return { path: at('pose'), message: 'is missing. Give a pose as [x, y, yaw], or a location.' };
  if (typeof place === 'string') return { path: at('location'), message: place };
  // Its keys then have the order that they have in a log's copy of the site.
  const standing = cartonSchema.parse({ ...carton, ...place });
  if (!truth) return standing;
  const { location: trulyAt, ...twin } = truth;
  const slot = trulyAt === undefined ? undefined : stocking.slot(trulyAt);
  if (typeof slot === 'string') return { path: at('twin', 'location'), message: slot };
  return {
    ...standing,
    twin: { ...twin, ...(slot && { pose: atFace(slot, carton.size), elevation: slot.elevation }) },
  };
}

/** The site file's cartons, each with a pose. */
export function listedCartons(
  { cartons }: SiteFile,
  stocking: Stocking,
): { cartons: PlacedCarton[]; problems: Problem[] } {
  const all = cartons.map((carton, index) => placed(carton, stocking, ['cartons', index]));
  return { cartons: all.filter((each) => 'id' in each), problems: all.filter((each) => 'message' in each) };
}

export function stockIn(path: string): Stock {
  const args = [...entryArguments('stock-reader'), path];
  const answer: Stock | { error: string } = JSON.parse(
    execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: LIMITS.textBytes }),
  );
  if ('error' in answer) throw new InputError(answer.error);
  return answer;
}

/** The cartons of a stock file, which come on top of those that the site file lists. */
export function stockedCartons(
  { name, lines, warnings }: Stock,
  listed: readonly Carton[],
  stocking: Stocking,
): { cartons: Carton[]; warnings: string[] } {
  const problems = new Remarks(name);
  const known = new Map(listed.map(({ id }) => [foldedId(id), 'in the site file']));
  const cartons = lines.flatMap(
    ({ line, location, length = USUAL_SIZE[0], width = USUAL_SIZE[1], ...rest }): Carton[] => {
      const [size, before] = [[length, width] as Carton['size'], known.get(foldedId(rest.id))];
      known.set(foldedId(rest.id), before ?? `on line ${line}`);
      const place = before
        ? `the carton ${quoted(rest.id)} is ${before} already.`
        : stocking.put({ ...rest, size }, location);
      const parsed = typeof place === 'string' ? undefined : cartonSchema.safeParse({ ...rest, size, ...place });
      if (parsed?.success) return [parsed.data];
      const [issue] = parsed?.error.issues ?? [];
      problems.add(
        line,
        issue ? `its ${issue.path[0] === 'id' ? 'carton' : String(issue.path[0])}: ${issue.message}` : String(place),
      );
      return [];
    },
  );
  if (listed.length + cartons.length > LIMITS.items)
    problems.add(undefined, `with those of the site file, its cartons pass the limit of ${counted(LIMITS.items)}.`);
  problems.throwIfAny();
  return { cartons, warnings };
}
