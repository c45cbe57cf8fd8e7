import { z } from 'zod';
import { MAX_COORDINATE } from '../../../safety/schema/basics.ts';
import { quoted } from '../../files/source.ts';
import { stampSchema } from '../wire/dialect.ts';

const MAX_BEAMS = 20_000;
const MAX_ITEMS = 2000;
const MAX_PIXELS_A_SIDE = 16_384;

const real = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);
const name = z.string().max(200);
/** ROS 1 nodes often write a leading slash that tf2 ignores. */
const frame = name.transform((id) => id.replace(/^\//, ''));

export const header = z.object({ stamp: stampSchema, frame_id: frame });
export const vector = z.object({ x: real, y: real, z: real });
const quaternion = z
  .object({ x: real, y: real, z: real, w: real })
  .refine(({ x, y, z, w }) => Math.abs(Math.hypot(x, y, z, w) - 1) < 0.01, 'is not a unit quaternion');
export const pose = z.object({ position: vector, orientation: quaternion });

/** JSON writes NaN and both infinities as null. CBOR keeps them, in a typed array. */
const floats = (most: number) =>
  z.custom<ArrayLike<number | null>>(
    (list) =>
      (list instanceof Float32Array ||
        list instanceof Float64Array ||
        (Array.isArray(list) && list.every((item) => item === null || typeof item === 'number'))) &&
      list.length <= most,
    `is not a list of at most ${most} numbers`,
  );

/** A list whose items stand alone: a bad one is left out, and `skipped` says what was wrong with each. */
const separately = <T>(item: z.ZodType<T>) =>
  z
    .array(z.unknown())
    .max(MAX_ITEMS)
    .transform((list) => {
      const results = list.map((each) => item.safeParse(each));
      const skipped = results.flatMap(({ error }, index) => (error ? [`${nameOf(list[index])}${flawOf(error)}`] : []));
      return { items: results.flatMap((result) => (result.success ? [result.data] : [])), skipped };
    });

const named = z.object({ child_frame_id: name.optional(), id: name.optional() });

function nameOf(item: unknown): string {
  const { child_frame_id: child, id } = named.safeParse(item).data ?? {};
  return child || id ? `${quoted(child || id || '')}: ` : '';
}

export function flawOf({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join('.') || 'all'}: ${issue?.message}`;
}

export const odometrySchema = z.object({
  header,
  child_frame_id: frame,
  pose: z.object({ pose }),
  twist: z.object({ twist: z.object({ linear: vector, angular: vector }) }),
});

const edge = z.object({
  header,
  child_frame_id: frame,
  transform: z.object({ translation: vector, rotation: quaternion }),
});

export const tfSchema = z
  .object({ transforms: separately(edge) })
  .transform(({ transforms: { items, skipped } }) => ({ transforms: items, skipped }));

export const clockSchema = z.object({ clock: stampSchema });

export const scanSchema = z
  .object({
    header,
    angle_min: z.number().min(-7).max(7),
    angle_increment: z.number().refine((step) => step !== 0, 'must not be 0'),
    range_min: real.min(0),
    range_max: real.positive(),
    ranges: floats(MAX_BEAMS),
  })
  .refine((scan) => scan.ranges.length > 0, 'has no beams')
  .refine((scan) => scan.range_min < scan.range_max, 'has a range_min that is not below range_max')
  .refine((scan) => Math.abs(scan.angle_increment) * (scan.ranges.length - 1) < 7, 'spans more than a full turn');

export const jointStateSchema = z
  .object({
    header,
    name: z.array(name).max(MAX_ITEMS),
    position: floats(MAX_ITEMS),
    effort: floats(MAX_ITEMS).default([]),
  })
  .refine((state) => state.position.length === state.name.length, 'has not one position for each name');

/** JSON has null for NaN, which a driver sends for what it does not measure. */
const measured = z.union([z.number(), z.nan(), z.null()]).transform((value) => value ?? Number.NaN);

export const batterySchema = z.object({
  percentage: measured,
  charge: measured,
  capacity: measured,
  power_supply_status: z.number(),
});

export const wrenchSchema = z.object({ header, wrench: z.object({ force: vector }) });

const hypothesis = z.union([
  z.object({ hypothesis: z.object({ class_id: name, score: z.number() }) }).transform((result) => ({
    label: result.hypothesis.class_id,
    score: result.hypothesis.score,
  })),
  z
    .object({ id: z.union([z.number().int(), name]), score: z.number() })
    .transform((result) => ({ label: result.id, score: result.score })),
]);

const carton = z.object({
  id: name.optional(),
  results: z.array(hypothesis).max(MAX_ITEMS).default([]),
  bbox: z.object({ center: pose, size: z.object({ x: real.positive(), y: real.positive(), z: real.min(0) }) }),
});

export const cartonsSchema = z
  .object({ header, detections: separately(carton) })
  .transform(({ header, detections: { items, skipped } }) => ({ header, detections: items, skipped }));

/** A person without a place cannot be left out, since they may be anywhere. The reading goes stale instead. */
export const peopleSchema = z.object({
  header,
  detections: z.array(z.object({ bbox: z.object({ center: z.object({ position: vector }) }) })).max(MAX_ITEMS),
});

const bytes = z.union([z.instanceof(Uint8Array), z.base64().transform((text) => Buffer.from(text, 'base64'))]);
const pixels = z.number().int().min(1).max(MAX_PIXELS_A_SIDE);
const BYTES_A_PIXEL: Partial<Record<string, number>> = { mono8: 1, mono16: 2, rgb8: 3, bgr8: 3, rgba8: 4, bgra8: 4 };

export const imageSchema = z
  .object({ header, width: pixels, height: pixels, encoding: name, step: z.number().int(), data: bytes })
  .refine((image) => image.step >= image.width * (BYTES_A_PIXEL[image.encoding] ?? 1), 'has rows too short')
  .refine((image) => image.data.length === image.step * image.height, 'has not step times height bytes');

export const compressedImageSchema = z
  .object({ header, format: name, data: bytes })
  .refine(
    ({ data }) => (data[0] === 0xff && data[1] === 0xd8) || (data[0] === 0x89 && data[1] === 0x50),
    'is neither JPEG nor PNG',
  );

export type Header = z.infer<typeof header>;
export type Vector = z.infer<typeof vector>;
export type Quaternion = z.infer<typeof quaternion>;
export type Odometry = z.infer<typeof odometrySchema>;
export type TfMessage = z.infer<typeof tfSchema>;
export type Scan = z.infer<typeof scanSchema>;
export type JointState = z.infer<typeof jointStateSchema>;
export type Wrench = z.infer<typeof wrenchSchema>;
export type Cartons = z.infer<typeof cartonsSchema>;
export type People = z.infer<typeof peopleSchema>;
