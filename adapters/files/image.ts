import { InputError } from '../input-error.ts';
import { counted, LIMITS } from './limits.ts';

/** Pixels row by row from the top, each a level from 0 (black) to `white`. */
export interface GreyImage {
  width: number;
  height: number;
  white: number;
  levels: Uint8Array | Uint16Array | Uint32Array;
  /** 0 for a pixel that is wholly transparent, and 255 for one that is wholly opaque. */
  opacity?: Uint8Array;
  /** How many visible pixels are not a pure grey. */
  coloured?: number;
}

export function checkImageSize(width: number, height: number, name: string): void {
  if (width < 1 || height < 1) throw new InputError(`${name}: the image is ${width} × ${height}, so it has no pixels.`);
  if (width * height > LIMITS.mapPixels) {
    throw new InputError(
      `${name}: ${width} × ${height} is more than the limit of ${counted(LIMITS.mapPixels)} pixels.`,
    );
  }
}
