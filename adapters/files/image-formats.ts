import { InputError } from '../input-error.ts';
import type { GreyImage } from './image.ts';
import { decodePgm } from './pgm.ts';
import { decodePng } from './png.ts';
import { decodeText } from './text.ts';

const OTHER_FORMATS: [RegExp, string][] = [
  [/^BM/, 'BMP'],
  [/^\xff\xd8\xff/, 'JPEG'],
  [/^GIF8/, 'GIF'],
  [/^(II\*\0|MM\0\*)/, 'TIFF'],
  [/^RIFF.{4}WEBP/s, 'WebP'],
  [/^P[14]\s/, 'PBM'],
  [/^P[36]\s/, 'PPM'],
  [/^P7\s/, 'PAM'],
  [/^(<\?xml|<svg)/, 'SVG'],
];

/** Goes by the content, since a file's name often lies about its format. */
export function decodeImage(bytes: Buffer, name: string): GreyImage {
  const start = bytes.toString('latin1', 0, 64);
  if (start.startsWith('\x89PNG')) return decodePng(bytes, name);
  if (/^P[25][\s#]/.test(start)) return decodePgm(bytes, name);
  // A plain PGM is text, which an editor may have saved as UTF-16 or with a byte-order mark.
  if (/^[\0\xef\xbb\xbf\xfe\xff]*P\0*2\0*[\s#]/.test(start))
    return decodePgm(Buffer.from(decodeText(bytes, name)), name);

  if (bytes.length === 0) throw new InputError(`${name}: is empty.`);
  if (start.startsWith('version https://git-lfs')) {
    throw new InputError(`${name}: is a Git LFS pointer, not the image. Fetch it with "git lfs pull".`);
  }
  const format = OTHER_FORMATS.find(([magic]) => magic.test(start))?.[1];
  if (format) throw new InputError(`${name}: ${format} images are not supported. Save the map as PGM or PNG.`);
  throw new InputError(`${name}: is not a PGM or PNG image.`);
}
