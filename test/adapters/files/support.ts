import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { InputError } from '../../../adapters/input-error.ts';
import { scratchDir } from '../../support/files.ts';

/** Writes files into a new folder and gives the path of the first. Objects are written as JSON. */
export function written(files) {
  const folder = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return join(folder, Object.keys(files)[0]);
}

export const withoutFolders = (text) => text.replaceAll(/\S*scratch-\w+[\\/]/g, '');

/** The message of the InputError that `read` must throw. */
export function refused(read) {
  try {
    read();
  } catch (error) {
    if (error instanceof InputError) return withoutFolders(error.message);
    throw error;
  }
  throw new Error('The input was accepted.');
}

export function mapYaml(keys = {}) {
  const usual = { image: 'image', resolution: 0.1, origin: '[0, 0, 0]', negate: 0 };
  return Object.entries({ ...usual, occupied_thresh: 0.65, free_thresh: 0.196, ...keys })
    .map(([key, value]) => `${key}: ${value}\n`)
    .join('');
}

export const pgm = (header, pixels) => Buffer.concat([Buffer.from(header), Buffer.from(pixels)]);

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
  return Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
}

/** The pass of each pixel in an 8 × 8 tile, as the PNG specification draws it. */
const PASSES = ['16462646', '77777777', '56565656', '77777777', '36463646', '77777777', '56565656', '77777777'];

function scanlines(rows, depth, interlaced) {
  const lines = interlaced
    ? [...'1234567'].flatMap((pass) => rows.map((row, y) => row.filter((_, x) => PASSES[y % 8][x % 8] === pass)))
    : rows;
  return lines.flatMap((line) => {
    const bits = line.flat().map((sample) => sample.toString(2).padStart(depth, '0'));
    const bytes = bits.join('').match(/.{1,8}/g);
    return bytes ? [0, ...bytes.map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2))] : [];
  });
}

/** An encoder of its own, so that the decoder is not held against its own library. */
export function png(rows, { type = 0, depth = 8, interlaced = false, chunks = {}, size, raw } = {}) {
  const [width, height] = size ?? [rows[0].length, rows.length];
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', [...uint32(width), ...uint32(height), depth, type, 0, 0, Number(interlaced)]),
    ...Object.entries(chunks).map(([name, data]) => chunk(name, data)),
    chunk('IDAT', deflateSync(raw ?? Buffer.from(scanlines(rows, depth, interlaced)))),
    chunk('IEND', []),
  ]);
}
