import { InputError } from '../input-error.ts';
import { checkImageSize, type GreyImage } from './image.ts';
import { counted } from './limits.ts';

const [TAB, LF, CR, SPACE, HASH, ZERO, NINE, TWO] = [9, 10, 13, 32, 35, 48, 57, 50];
const MAX_LEVEL = 65_535;

const isSpace = (byte = 0): boolean => byte === SPACE || (byte >= TAB && byte <= CR);

/** Reads the decimal numbers of a header, or of a plain image, past white space and comments. */
class Numbers {
  at = 2;
  readonly #bytes: Buffer;
  readonly #name: string;

  constructor(bytes: Buffer, name: string) {
    this.#bytes = bytes;
    this.#name = name;
  }

  skipComment(): void {
    const bytes = this.#bytes;
    if (bytes[this.at] !== HASH) return;
    while (this.at < bytes.length && bytes[this.at] !== LF && bytes[this.at] !== CR) this.at++;
  }

  /** Undefined at the end of the file. */
  next(): number | undefined {
    const bytes = this.#bytes;
    for (this.skipComment(); isSpace(bytes[this.at]); this.skipComment()) this.at++;
    if (this.at >= bytes.length) return undefined;
    let value = 0;
    for (let byte = bytes[this.at]; byte !== undefined && byte !== HASH && !isSpace(byte); byte = bytes[++this.at]) {
      if (byte < ZERO || byte > NINE) {
        throw new InputError(`${this.#name}: the PGM image is corrupt: expected a digit at byte ${this.at}.`);
      }
      value = value * 10 + byte - ZERO;
    }
    return value;
  }
}

/** Decodes a binary (P5) or plain (P2) PGM. */
export function decodePgm(bytes: Buffer, name: string): GreyImage {
  const numbers = new Numbers(bytes, name);
  const [width, height, white] = [numbers.next(), numbers.next(), numbers.next()];
  if (width === undefined || height === undefined || white === undefined) {
    throw new InputError(`${name}: the PGM image is truncated within its header.`);
  }
  checkImageSize(width, height, name);
  if (white < 1 || white > MAX_LEVEL) {
    throw new InputError(`${name}: the PGM image's maximum grey must be 1 to ${MAX_LEVEL}, found ${white}.`);
  }

  const count = width * height;
  const expectPixels = (found: number): void => {
    if (found === count) return;
    const fault = found < count ? 'is truncated' : 'is corrupt';
    const sizes = `${width} × ${height} needs ${counted(count)} pixels, found ${counted(Math.ceil(found))}`;
    throw new InputError(`${name}: the PGM image ${fault}: ${sizes}.`);
  };
  const tooBright = (index: number): InputError => {
    const place = `row ${Math.floor(index / width) + 1}, column ${(index % width) + 1}`;
    return new InputError(
      `${name}: the PGM image is corrupt: the pixel at ${place} is above the maximum grey, ${white}.`,
    );
  };

  if (bytes[1] === TWO) {
    const levels = new Uint16Array(Math.min(count, bytes.length));
    let found = 0;
    for (let level = numbers.next(); level !== undefined; level = numbers.next()) {
      if (level > white) throw tooBright(found);
      levels[found++] = level;
    }
    expectPixels(found);
    return { width, height, white, levels };
  }

  numbers.skipComment();
  const pixelBytes = white > 255 ? 2 : 1;
  const raster = rasterOf(bytes, numbers.at, count * pixelBytes);
  expectPixels(
    raster.length < count * pixelBytes ? Math.floor(raster.length / pixelBytes) : raster.length / pixelBytes,
  );
  const levels = pixelBytes === 1 ? raster : new Uint16Array(count).map((_, index) => raster.readUInt16BE(2 * index));
  const brightest = white === 255 ? -1 : levels.findIndex((level) => level > white);
  if (brightest >= 0) throw tooBright(brightest);
  return { width, height, white, levels };
}

/** One white space ends the header. Windows writes two, and reading the second as a pixel would shift the whole map. */
function rasterOf(bytes: Buffer, headerEnd: number, size: number): Buffer {
  const endsInCrLf = bytes[headerEnd] === CR && bytes[headerEnd + 1] === LF;
  const isWindows = endsInCrLf && (bytes.indexOf('\r\n') < headerEnd || bytes.length > headerEnd + 1 + size);
  const raster = bytes.subarray(headerEnd + (isWindows ? 2 : 1));
  const onlyLineEndFollows = raster.length <= size + 2 && /^\r?\n?$/.test(raster.toString('latin1', size));
  return onlyLineEndFollows ? raster.subarray(0, size) : raster;
}
