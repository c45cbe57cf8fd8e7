import { createHash, type Hash } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { constants, type FileHandle, lstat, open } from 'node:fs/promises';
import { join } from 'node:path';
import { isGone, LogChangedError } from './errors.ts';

const READ_BYTES = 256 << 10;
/** How much of what was appended stays in memory, since a cut or an edit takes it from the descriptor too. */
const MAX_RECENT_BYTES = 4 << 20;

/** A pipe that was put in a file's place is not waited for. */
const openToRead = (path: string): Promise<FileHandle> => open(path, constants.O_RDONLY | constants.O_NONBLOCK);

export const isSameInode = (a: BigIntStats, b: BigIntStats): boolean => a.ino === b.ino && a.dev === b.dev;
export const hasSameTimes = (a: BigIntStats, b: BigIntStats): boolean =>
  a.ctimeNs === b.ctimeNs && a.mtimeNs === b.mtimeNs;

/** No program can change a file and keep this, since the kernel alone sets `ctime`. */
export const stampOf = ({ ino, ctimeNs, mtimeNs }: BigIntStats): string => `${ino}:${ctimeNs}:${mtimeNs}`;

/** The SHA-256 that a file had while it had this size and stamp. */
export interface KnownFile {
  name: string;
  size: number;
  digest: string;
  stamp: string;
}

async function* chunksOf(handle: FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let at = 0; at < size; ) {
    const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, size - at));
    const { bytesRead } = await handle.read(chunk, 0, chunk.length, at);
    if (bytesRead === 0) return;
    yield chunk.subarray(0, bytesRead);
    at += bytesRead;
  }
}

/** One file of an open log, as its writer left it. */
export class WatchedFile {
  readonly name: string;
  private readonly path: string;
  private readonly hash: Hash = createHash('sha256');
  /** Stands in for `hash`, for a file that was not read. */
  private knownDigest: string | undefined;
  /** Keeps the bytes within reach after the file is removed or replaced. */
  private handle: FileHandle | undefined;
  private stats: BigIntStats;
  private size: number;
  private recent: Buffer[] = [];
  private recentBytes = 0;

  private constructor(dir: string, name: string, handle: FileHandle, stats: BigIntStats) {
    this.name = name;
    this.path = join(dir, name);
    this.handle = handle;
    this.stats = stats;
    this.size = Number(stats.size);
  }

  /** Takes the file as it is now. One that is still as `known` is not read, and must not be appended to. */
  static async open(dir: string, name: string, known?: KnownFile): Promise<WatchedFile> {
    const handle = await openToRead(join(dir, name));
    try {
      const file = new WatchedFile(dir, name, handle, await handle.stat({ bigint: true }));
      if (known?.size === file.size && known.stamp === stampOf(file.stats)) file.knownDigest = known.digest;
      else for await (const chunk of chunksOf(handle, file.size)) file.hash.update(chunk);
      return file;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  get digest(): string {
    return this.knownDigest ?? this.hash.copy().digest('hex');
  }

  get known(): KnownFile {
    return { name: this.name, size: this.size, digest: this.digest, stamp: stampOf(this.stats) };
  }

  /** To be called straight after the write, whose new times hide any edit that was made since the last check. */
  async noteAppended(bytes: Buffer): Promise<void> {
    const stats = await this.handle?.stat({ bigint: true });
    this.stats = stats ?? this.stats;
    this.hash.update(bytes);
    this.size += bytes.length;
    this.recent.push(bytes);
    this.recentBytes += bytes.length;
    while (this.recentBytes > MAX_RECENT_BYTES) this.recentBytes -= (this.recent.shift() as Buffer).length;
  }

  /** One `lstat`. The bytes are read only if the times have changed, which a backup or a `chmod` does too. */
  async check(): Promise<void> {
    const now = await lstat(this.path, { bigint: true }).catch((error: unknown) => {
      throw isGone(error) ? this.changed('removed or renamed') : error;
    });
    if (!isSameInode(now, this.stats)) throw this.changed('replaced');
    if (now.size < this.size) throw this.changed(`cut from ${this.size} to ${now.size} bytes`);
    if (now.size > this.size) throw this.changed('added to');
    if (hasSameTimes(now, this.stats)) return;
    await this.checkBytes();
    this.stats = now;
  }

  /** After the last write to a segment. */
  async finish(): Promise<void> {
    await this.checkBytes();
    this.recent = [];
    this.recentBytes = 0;
  }

  /** As much of the file as can still be had. */
  async *salvage(): AsyncGenerator<Buffer> {
    try {
      yield* this.read(this.size - this.recentBytes);
    } catch (error) {
      if (!isGone(error)) throw error;
    }
    yield* this.recent;
  }

  /** From then on the file is read by its name. */
  async release(): Promise<void> {
    const { handle } = this;
    this.handle = undefined;
    await handle?.close();
  }

  private async checkBytes(): Promise<void> {
    const hash = createHash('sha256');
    for await (const chunk of this.read(this.size)) hash.update(chunk);
    if (hash.digest('hex') !== this.digest) throw this.changed('edited');
  }

  private async *read(size: number): AsyncGenerator<Buffer> {
    const handle = this.handle ?? (await openToRead(this.path));
    try {
      yield* chunksOf(handle, size);
    } finally {
      if (handle !== this.handle) await handle.close();
    }
  }

  private changed(how: string): LogChangedError {
    return new LogChangedError(`${this.name} was ${how}`);
  }
}
