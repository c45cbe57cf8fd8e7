import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Disk, DiskFile } from './disk.ts';
import { listSegments, segmentName } from './folder.ts';

/** Appends whole lines to the last segment, and starts another when that is full. One call at a time. */
export class SegmentAppender {
  private readonly disk: Disk;
  private readonly dir: string;
  private readonly limit: number;
  private file: DiskFile | undefined;
  private name: string | undefined;
  private size = 0;

  constructor(disk: Disk, dir: string, limit: number) {
    this.disk = disk;
    this.dir = dir;
    this.limit = limit;
  }

  /** Takes up the last segment. A killed writer may have left it in the cache only, and it is about to be signed. */
  async resume(): Promise<void> {
    this.name = listSegments(this.dir).at(-1);
    if (this.name === undefined) return;
    const path = join(this.dir, this.name);
    this.size = statSync(path).size;
    this.file = await this.disk.open(path, 'existing');
    await this.file.sync();
  }

  /** Resolves when the lines are durable. Each segment is synced before the next exists, so a crash leaves no hole. */
  async append(lines: readonly string[], firstSeq: number): Promise<void> {
    for (let from = 0; from < lines.length; ) {
      const file = this.file && this.size < this.limit ? this.file : await this.rotate(firstSeq + from);
      let to = from;
      do this.size += Buffer.byteLength(lines[to++] as string) + 1;
      while (to < lines.length && this.size < this.limit);
      await file.append(Buffer.from(`${lines.slice(from, to).join('\n')}\n`));
      await file.sync();
      from = to;
    }
  }

  async close(): Promise<void> {
    const { file } = this;
    this.file = undefined;
    await file?.close();
  }

  private async rotate(seq: number): Promise<DiskFile> {
    await this.close();
    this.name = segmentName(seq, this.name);
    this.size = 0;
    this.file = await this.disk.open(join(this.dir, this.name), 'new');
    await this.disk.syncFolder(this.dir);
    return this.file;
  }
}
