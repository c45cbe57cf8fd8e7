import type { BigIntStats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { isGone, LogChangedError } from './errors.ts';
import { CHECKPOINT_FILE, isSegmentName, isSideFileName } from './folder.ts';
import { hasSameTimes, isSameInode, WatchedFile } from './watched-file.ts';

/** Side files are held open only while the log has fewer files than this. */
const MAX_HELD_FILES = 256;
/** A file system's clock is coarse, so a second change this soon after the first may leave the same times. */
const SAME_TIMES_MS = 20;

/** Tells whether a folder still holds what its writer left there. One call at a time. */
export class FolderWatch {
  private readonly dir: string;
  private readonly files = new Map<string, WatchedFile>();
  /** The segments and the checkpoint. */
  private readonly core = new Map<string, WatchedFile>();
  private stats: BigIntStats;
  private areTimesTelling = false;
  private isClosed = false;

  private constructor(dir: string, stats: BigIntStats) {
    this.dir = dir;
    this.stats = stats;
  }

  static async open(dir: string): Promise<FolderWatch> {
    return new FolderWatch(dir, await stat(dir, { bigint: true }));
  }

  /** The segments and the side files. */
  get contents(): WatchedFile[] {
    return [...this.files.values()].filter(({ name }) => name !== CHECKPOINT_FILE);
  }

  /** Watches a file from now on. With `digest`, it must have that SHA-256. */
  async add(name: string, digest?: string): Promise<WatchedFile> {
    const file = await WatchedFile.open(this.dir, name);
    this.files.set(name, file);
    if (!isSideFileName(name)) this.core.set(name, file);
    const isHeld = isSegmentName(name) || (name !== CHECKPOINT_FILE && this.files.size < MAX_HELD_FILES);
    if (!isHeld) await file.release();
    if (digest !== undefined && file.digest !== digest) throw new LogChangedError(`${name} was edited`);
    return file;
  }

  /**
   * Throws a LogChangedError for the first change that it finds. Side files may be many, so `quick` looks at them only
   * if a name in the folder has changed.
   */
  async check(depth: 'quick' | 'full'): Promise<void> {
    if (this.isClosed) return;
    const lookedAt = Date.now();
    const now = await stat(this.dir, { bigint: true }).catch((error: unknown) => {
      throw isGone(error) ? new LogChangedError('the folder was removed or renamed') : error;
    });
    if (!isSameInode(now, this.stats)) throw new LogChangedError('the folder was replaced');
    const isFull = depth === 'full' || !this.areTimesTelling || !hasSameTimes(now, this.stats);
    const files = [...(isFull ? this.files : this.core).values()];
    for (const result of await Promise.allSettled(files.map((file) => file.check()))) {
      if (result.status === 'rejected') throw result.reason;
    }
    if (!isFull) return;
    const stranger = (await readdir(this.dir)).find((name) => isSegmentName(name) && !this.files.has(name));
    if (stranger !== undefined) throw new LogChangedError(`${JSON.stringify(stranger)} was put among the segments`);
    this.stats = now;
    this.areTimesTelling = lookedAt - Number(now.ctimeMs) > SAME_TIMES_MS;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.files.values()].map((file) => file.release()));
  }
}
