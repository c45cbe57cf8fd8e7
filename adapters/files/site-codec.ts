import { constants, deflateSync, inflateSync } from 'node:zlib';
import { z } from 'zod';
import { pointSchema, poseSchema } from '../../safety/schema/basics.ts';
import { policySchema } from '../../safety/schema/policy.ts';
import {
  baySchema,
  cartonSchema,
  type Grid,
  obstacleSchema,
  operatorSchema,
  placeSchema,
  rackSchema,
  robotSchema,
  type Site,
  UNKNOWN_CELL,
  zoneSchema,
} from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { parseData } from './document.ts';
import { counted, LIMITS, megabytes } from './limits.ts';
import { speedScaleSchema } from './site-file.ts';

const FORMAT = 'pickbridge-site';

const storedGridSchema = z.strictObject({
  width: z.int().positive(),
  height: z.int().positive(),
  resolution: z.number().positive(),
  origin: poseSchema,
  /** One signed byte a cell from the bottom row up, zlib-deflated, in base64. */
  cells: z.string(),
});

// Logs keep this form for good. A change that old files would not pass needs a new version beside this one.
const storedSiteSchema = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(1, 'this release reads version 1. A later release of pickbridge may have written the file.'),
  name: z.string(),
  bounds: z.tuple([pointSchema, pointSchema]).optional(),
  map: storedGridSchema.optional(),
  keepoutMask: storedGridSchema.optional(),
  speedMask: z.strictObject({ grid: storedGridSchema, ...speedScaleSchema.shape }).optional(),
  obstacles: z.array(obstacleSchema),
  zones: z.array(zoneSchema),
  bays: z.array(baySchema),
  racks: z.array(rackSchema).optional(),
  places: z.array(placeSchema).optional(),
  robots: z.array(robotSchema),
  cartons: z.array(cartonSchema),
  operators: z.array(operatorSchema),
  policy: policySchema,
  fleet: z.boolean().optional(),
});

type StoredGrid = z.infer<typeof storedGridSchema>;

/** The whole site in one line of JSON. Equal sites give equal bytes. */
export function encodeSite({ map, keepoutMask, speedMask, ...rest }: Site): Uint8Array {
  const stored = {
    format: FORMAT,
    version: 1,
    ...rest,
    map: map && packed(map),
    keepoutMask: keepoutMask && packed(keepoutMask),
    speedMask: speedMask && { ...speedMask, grid: packed(speedMask.grid) },
  };
  // Parsing puts the keys in the schema's order, and proves that what is written can be read again.
  return Buffer.from(`${JSON.stringify(parseData(stored, storedSiteSchema, 'site'))}\n`);
}

export function decodeSite(bytes: Uint8Array, name = 'stored site'): Site {
  const stored = parseData(parseJson(bytes, name), storedSiteSchema, name);
  const { format: _format, version: _version, map, keepoutMask, speedMask, ...rest } = stored;
  return {
    ...rest,
    ...(map && { map: unpacked(map, `${name}: map`) }),
    ...(keepoutMask && { keepoutMask: unpacked(keepoutMask, `${name}: keepoutMask`) }),
    ...(speedMask && { speedMask: { ...speedMask, grid: unpacked(speedMask.grid, `${name}: speedMask`) } }),
  };
}

function parseJson(bytes: Uint8Array, name: string): unknown {
  if (bytes.length > LIMITS.textBytes) {
    throw new InputError(`${name}: is larger than the limit of ${megabytes(LIMITS.textBytes)}.`);
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new InputError(`${name}: is not JSON: ${(cause as Error).message.replace(/\s+/g, ' ')}`, { cause });
  }
}

function packed({ cells, ...frame }: Grid): StoredGrid {
  // zlib's default search for matches differs between processors. Run lengths do not, and they suit a map.
  return { ...frame, cells: deflateSync(cells, { strategy: constants.Z_RLE }).toString('base64') };
}

function unpacked({ cells: text, ...frame }: StoredGrid, place: string): Grid {
  const count = frame.width * frame.height;
  if (count > LIMITS.mapPixels) {
    throw new InputError(`${place}: has more cells than the limit of ${counted(LIMITS.mapPixels)}.`);
  }
  const damaged = `${place}: the cells are damaged`;
  let cells: Int8Array;
  try {
    cells = new Int8Array(inflateSync(Buffer.from(text, 'base64'), { maxOutputLength: count }));
  } catch (cause) {
    throw new InputError(`${damaged}: they do not inflate to ${frame.width} × ${frame.height}.`, { cause });
  }
  if (cells.length !== count) throw new InputError(`${damaged}: expected ${count}, found ${cells.length}.`);
  if (cells.some((cell) => cell < UNKNOWN_CELL || cell > 100)) {
    throw new InputError(`${damaged}: one is outside ${UNKNOWN_CELL} to 100.`);
  }
  return { ...frame, cells };
}
