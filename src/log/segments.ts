import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Disk, DiskFile } from './disk.ts';
import { listSegments, segmentName } from './folder.ts';
import type { FolderWatch } from './folder-watch.ts';
import type { WatchedFile } from './watched-file.ts';

/** Appends whole lines to the last segment, and starts another when that is full. One call at a time. */
export class SegmentAppender {
  private readonly disk: Disk;
  private readonly dir: string;
  private readonly limit: number;
  private readonly watch: FolderWatch;
  private file: DiskFile | undefined;
  private last: WatchedFile | undefined;
  private size = 0;

  constructor(disk: Disk, dir: string, limit: number, watch: FolderWatch) {
    this.disk = disk;
    this.dir = dir;
    this.limit = limit;
    this.watch = watch;
  }

  /** Takes up the last segment. A killed writer may have left it in the cache only, and it is about to be signed. */
  async resume(): Promise<void> {
    const names = listSegments(this.dir);
    const last = names.at(-1);
    if (last === undefined) return;
    const path = join(this.dir, last);
    this.size = statSync(path).size;
    this.file = await this.disk.open(path, 'existing');
    await this.file.sync();
    for (const name of names) this.last = await this.watch.add(name);
  }

  /** The name of a further segment that would start at `seq`. */
  nextName(seq: number): string {
    return segmentName(seq, this.last?.name);
  }

  /**
   * Takes each line out of `lines` once it is durable, so a failure leaves the rest there. Each segment is synced before
   * the next exists, so a crash leaves no hole.
   */
  async append(lines: string[], firstSeq: number): Promise<void> {
    const endSeq = firstSeq + lines.length;
    while (lines.length > 0) {
      const file = this.file && this.size < this.limit ? this.file : await this.rotate(endSeq - lines.length);
      let count = 0;
      do this.size += Buffer.byteLength(lines[count++] as string) + 1;
      while (count < lines.length && this.size < this.limit);
      const bytes = Buffer.from(`${lines.slice(0, count).join('\n')}\n`);
      await file.append(bytes);
      await this.last?.noteAppended(bytes);
      await file.sync();
      lines.splice(0, count);
    }
  }

  /** Closes the last segment and reads it back, which shows an edit that a write has hidden. */
  async finish(): Promise<void> {
    await this.close();
    await this.last?.finish();
  }

  async close(): Promise<void> {
    const { file } = this;
    this.file = undefined;
    await file?.close();
  }

  private async rotate(seq: number): Promise<DiskFile> {
    await this.finish();
    const name = this.nextName(seq);
    this.size = 0;
    this.file = await this.disk.open(join(this.dir, name), 'new');
    this.last = await this.watch.add(name);
    await this.disk.syncFolder(this.dir);
    return this.file;
  }
}
