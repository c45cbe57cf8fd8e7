import { dirname } from 'node:path';
import { z } from 'zod';
import { poseSchema } from '../../safety/schema/basics.ts';
import { type Grid, UNKNOWN_CELL } from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { didYouMean } from '../text.ts';
import { pathFrom, readBytes } from './bytes.ts';
import { readSource, validate } from './document.ts';
import type { GreyImage } from './image.ts';
import { decodeImage } from './image-formats.ts';
import { counted, LIMITS } from './limits.ts';
import { describeProblem, quoted, type Source } from './source.ts';

/** The grey that ROS map savers give to cells that were never seen. */
const UNMAPPED_GREY = 205;

const threshold = z.number().min(0).max(1);

const keys = {
  image: z.string().min(1),
  resolution: z.number().min(0.001).max(10),
  origin: poseSchema,
  occupied_thresh: threshold,
  free_thresh: threshold,
  negate: z.union([z.int(), z.boolean(), z.stringbool()], 'expected 0, 1, true or false.').transform(Boolean),
  mode: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['trinary', 'scale', 'raw']))
    .default('trinary'),
};

const mapFileSchema = z.looseObject(keys).refine((map) => map.free_thresh <= map.occupied_thresh, {
  path: ['free_thresh'],
  message: 'must not be above occupied_thresh.',
});

type MapFile = z.infer<typeof mapFileSchema>;

export interface RosMap {
  grid: Grid;
  warnings: string[];
}

/** Reads a map_server YAML file and its image. In a mask, free and unknown cells mean the same: no rule. */
export function loadRosMap(path: string, use: 'map' | 'mask' = 'map'): RosMap {
  if (/\.(pgm|png)$/i.test(path))
    throw new InputError(`${path}: is an image. Give the map's YAML file, which names it.`);
  const source = readSource(path);
  const file = validate(source, mapFileSchema);
  const image = readImage(source, pathFrom(dirname(path), file.image));
  const table = Int8Array.from({ length: image.white + 1 }, (_, level) => {
    const cell = cellOf(level, image.white, file);
    // A free_thresh of 0.25, as map savers write it, would turn all that was never seen into free floor.
    return use === 'map' && cell === 0 && greyOf(level, image.white) === UNMAPPED_GREY ? UNKNOWN_CELL : cell;
  });
  // What is not opaque is unknown, which blocks a map. In a mask that would be no rule, so there any paint counts.
  const isUnknown = (opacity: number): boolean => (use === 'map' ? opacity < 255 : opacity === 0);
  const { width, height } = image;
  const grid = {
    width,
    height,
    resolution: file.resolution,
    origin: file.origin,
    cells: cellsOf(image, table, isUnknown),
  };

  const warnings = Object.keys(file)
    .filter((key) => !Object.hasOwn(keys, key))
    .map((key) => {
      const message = `the key ${quoted(key)} is ignored.${didYouMean(key, Object.keys(keys))}`;
      return describeProblem(source, { path: [key], inKey: true, message });
    });
  if (image.coloured) {
    const message = `${counted(image.coloured)} pixels have a colour, and are read as the mean of red, green and blue.`;
    warnings.push(describeProblem(source, { path: ['image'], message }));
  }
  return { grid, warnings };
}

function readImage(source: Source, path: string): GreyImage {
  try {
    return decodeImage(readBytes(path, LIMITS.imageBytes), path);
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    throw new InputError(describeProblem(source, { path: ['image'], message: cause.message }), { cause });
  }
}

function greyOf(level: number, white: number): number {
  return Math.round((255 * level) / white);
}

function cellOf(level: number, white: number, file: MapFile): number {
  if (file.mode === 'raw') return greyOf(level, white) <= 100 ? greyOf(level, white) : UNKNOWN_CELL;
  // One division, so that a grey which is exactly on a threshold compares as equal to it.
  const occupancy = (file.negate ? level : white - level) / white;
  if (occupancy >= file.occupied_thresh) return 100;
  if (occupancy <= file.free_thresh) return 0;
  if (file.mode === 'trinary') return UNKNOWN_CELL;
  return Math.round((100 * (occupancy - file.free_thresh)) / (file.occupied_thresh - file.free_thresh));
}

function cellsOf(
  { width, height, levels, opacity }: GreyImage,
  table: Int8Array,
  isUnknown: (opacity: number) => boolean,
): Int8Array {
  const cells = new Int8Array(width * height);
  for (let row = 0; row < height; row++) {
    const end = (row + 1) * width;
    for (let pixel = row * width, cell = (height - 1 - row) * width; pixel < end; pixel++, cell++) {
      cells[cell] = isUnknown(opacity?.[pixel] ?? 255) ? UNKNOWN_CELL : (table[levels[pixel] ?? 0] ?? UNKNOWN_CELL);
    }
  }
  return cells;
}
