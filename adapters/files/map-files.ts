import { basename } from 'node:path';
import { type Grid, UNKNOWN_CELL } from '../../safety/schema/site.ts';
import type { NewFile } from './new-files.ts';

/** As map savers write them. */
const GREYS = new Map([
  [0, 254],
  [100, 0],
  [UNKNOWN_CELL, 205],
]);

/** A map_server YAML file and its image, which read back as the same cells. `stem` is their path without an ending. */
export function mapFiles({ width, height, resolution, origin, cells }: Grid, stem: string): [NewFile, NewFile] {
  const isTrinary = cells.every((cell) => GREYS.has(cell));
  const greys = new Uint8Array(cells.length);
  for (let row = 0; row < height; row++) {
    const line = cells.subarray(row * width, (row + 1) * width);
    greys.set(isTrinary ? Uint8Array.from(line, (cell) => GREYS.get(cell) ?? 0) : line, (height - 1 - row) * width);
  }
  const yaml = `image: ${JSON.stringify(`${basename(stem)}.pgm`)}
mode: ${isTrinary ? 'trinary' : 'raw'}
resolution: ${resolution}
origin: [${origin.join(', ')}]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
`;
  return [
    { path: `${stem}.yaml`, content: yaml },
    { path: `${stem}.pgm`, content: Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), greys]) },
  ];
}
