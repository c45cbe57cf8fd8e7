import { closeSync, fstatSync, read } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { explained, LogReadError } from './errors.ts';
import { listSegments, openEntry } from './folder.ts';
import { sha256 } from './merkle.ts';
import { MAX_LINE_BYTES } from './record.ts';

const NEWLINE = 0x0a;
/** Small enough that working through one block does not hold up a stop. */
const READ_BYTES = 256 << 10;
const readInto = promisify(read);

/** A cursor over whole lines. It is valid until the next block is asked for, since the memory is used again. */
export class LineBlock {
  /** One spare byte, then the lines with their newlines. */
  readonly bytes: Buffer;
  start = 0;
  end = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  advance(): boolean {
    this.start = this.end + 1;
    if (this.start === this.bytes.length) return false;
    this.end = this.bytes.indexOf(NEWLINE, this.start);
    return true;
  }

  line(): Buffer {
    return this.bytes.subarray(this.start, this.end);
  }

  /** The spent byte before the line becomes the leaf's prefix, which saves a copy. */
  leaf(): string {
    const { bytes, start, end } = this;
    bytes[start - 1] = 0;
    return sha256(new Uint8Array(bytes.buffer, bytes.byteOffset + start - 1, end - start + 1));
  }
}

/** The segments as one stream of lines, wherever each of them ends. */
export class LineStream {
  /** What follows the last newline, known once the stream has ended. */
  torn: Buffer = Buffer.alloc(0);
  private readonly dir: string;
  private readonly offset: number;
  private buffer = Buffer.allocUnsafe(2 * READ_BYTES);
  private filled = 1;

  /** `offset` is where a line begins, in bytes through all segments joined. */
  constructor(dir: string, offset = 0) {
    this.dir = dir;
    this.offset = offset;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<LineBlock> {
    let toSkip = this.offset;
    for (const name of listSegments(this.dir)) {
      const fd = openEntry(this.dir, name);
      try {
        const start = Math.min(toSkip, fstatSync(fd).size);
        toSkip -= start;
        if (toSkip === 0) yield* this.blocksOf(fd, join(this.dir, name), start);
      } catch (error) {
        throw explained(error, `Cannot read ${join(this.dir, name)}`);
      } finally {
        closeSync(fd);
      }
    }
    this.torn = this.buffer.subarray(1, this.filled);
  }

  private async *blocksOf(fd: number, path: string, start: number): AsyncGenerator<LineBlock> {
    for (let position = start; ; ) {
      const carried = this.filled;
      if (carried + READ_BYTES > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * this.buffer.length);
      const { bytesRead } = await readInto(fd, this.buffer, carried, READ_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      this.filled += bytesRead;
      const fresh = this.buffer.subarray(carried, this.filled);
      const first = fresh.indexOf(NEWLINE);
      if (carried - 1 + (first < 0 ? bytesRead : first) > MAX_LINE_BYTES) {
        throw new LogReadError('corrupt', `${path} has a line of more than ${MAX_LINE_BYTES} bytes.`);
      }
      if (first < 0) continue;
      const whole = carried + fresh.lastIndexOf(NEWLINE) + 1;
      yield new LineBlock(this.buffer.subarray(0, whole));
      this.filled = 1 + this.buffer.copy(this.buffer, 1, whole, this.filled);
    }
  }
}
