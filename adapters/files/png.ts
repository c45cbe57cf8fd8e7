import { inflateSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { InputError } from '../input-error.ts';
import { checkImageSize, type GreyImage } from './image.ts';

const SIGNATURE_BYTES = 8;
/** Length, type and checksum. */
const FRAME_BYTES = 12;

/** By colour type. */
const FORMATS: Record<number, { channels: number; depths: number[] }> = {
  0: { channels: 1, depths: [1, 2, 4, 8, 16] },
  2: { channels: 3, depths: [8, 16] },
  3: { channels: 1, depths: [1, 2, 4, 8] },
  4: { channels: 2, depths: [8, 16] },
  6: { channels: 4, depths: [8, 16] },
};

/** The first column and row of each pass, and its steps across and down. */
const ADAM7 = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
] as const;
const ONE_PASS = [[0, 0, 1, 1]] as const;

export function decodePng(bytes: Buffer, name: string): GreyImage {
  try {
    const { depth, end } = vet(bytes, name);
    const { width, height, data } = PNG.sync.read(bytes.subarray(0, end), { skipRescale: depth === 16 });
    return toGrey(width, height, data, depth === 16 ? 65_535 : 255);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw new InputError(`${name}: the PNG image is corrupt: ${(cause as Error).message}.`, { cause });
  }
}

/** pngjs inflates without a bound and pads pixels that are missing, so the sizes are checked before it runs. */
function vet(bytes: Buffer, name: string): { depth: number; end: number } {
  const compressed: Buffer[] = [];
  let end = SIGNATURE_BYTES;
  for (let type = ''; type !== 'IEND'; ) {
    const start = end;
    end += FRAME_BYTES + (start + FRAME_BYTES <= bytes.length ? bytes.readUInt32BE(start) : 0);
    if (end > bytes.length) throw new InputError(`${name}: the PNG image is truncated.`);
    type = bytes.toString('latin1', start + 4, start + 8);
    if ((type === 'IHDR') !== (start === SIGNATURE_BYTES)) throw new Error('it needs one header, at the start');
    if (type === 'IDAT') compressed.push(bytes.subarray(start + 8, end - 4));
  }

  const [width, height, depth] = [bytes.readUInt32BE(16), bytes.readUInt32BE(20), bytes.readUInt8(24)];
  checkImageSize(width, height, name);
  const format = FORMATS[bytes.readUInt8(25)];
  if (!format?.depths.includes(depth)) throw new Error('its colour type and bit depth do not go together');
  let size = 0;
  for (const [left, top, across, down] of bytes.readUInt8(28) === 0 ? ONE_PASS : ADAM7) {
    const [columns, rows] = [Math.ceil((width - left) / across), Math.ceil((height - top) / down)];
    if (columns > 0) size += rows * (1 + Math.ceil((columns * format.channels * depth) / 8));
  }
  if (inflatedSize(Buffer.concat(compressed), size) !== size) {
    throw new Error(`its pixels do not make up ${width} × ${height}`);
  }
  return { depth, end };
}

function inflatedSize(compressed: Buffer, maxOutputLength: number): number {
  try {
    return inflateSync(compressed, { maxOutputLength }).length;
  } catch (error) {
    if (error instanceof RangeError) return Infinity;
    throw error;
  }
}

/** A level is the sum of red, green and blue: their plain mean, with nothing rounded away. */
function toGrey(width: number, height: number, rgba: ArrayLike<number>, full: number): GreyImage {
  const count = width * height;
  const levels = full === 255 ? new Uint16Array(count) : new Uint32Array(count);
  const opacity = new Uint8Array(count);
  let coloured = 0;
  for (let pixel = 0; pixel < count; pixel++) {
    const red = rgba[4 * pixel] ?? 0;
    const green = rgba[4 * pixel + 1] ?? 0;
    const blue = rgba[4 * pixel + 2] ?? 0;
    levels[pixel] = red + green + blue;
    const alpha = rgba[4 * pixel + 3] ?? 0;
    opacity[pixel] = alpha === full ? 255 : Math.ceil((254 * alpha) / full);
    if (alpha > 0 && (red !== green || green !== blue)) coloured++;
  }
  return { width, height, white: 3 * full, levels, opacity, coloured };
}
