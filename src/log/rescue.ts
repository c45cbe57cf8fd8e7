import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { changeDurably, realDisk, replaceFile } from './disk.ts';
import { messageOf } from './errors.ts';
import { CHECKPOINT_FILE } from './folder.ts';
import { rescuedFolder, SOURCE_FILE } from './rescued.ts';
import type { WatchedFile } from './watched-file.ts';

async function copyInto(dir: string, files: readonly WatchedFile[]): Promise<void> {
  for (const file of files) {
    await changeDurably(await realDisk.open(join(dir, file.name), 'new'), async (copy) => {
      for await (const chunk of file.salvage()) await copy.append(chunk);
    });
  }
  await realDisk.syncFolder(dir);
}

/** A new folder for the records that a log can no longer take. Nothing here throws: `report` says how it went. */
export class Rescue {
  private readonly source: string;
  private readonly segment: string;
  private readonly files: readonly WatchedFile[] | undefined;
  private dir: string | undefined;
  private failure: string | undefined;
  private copying: Promise<void> | undefined;

  /** The records go into a file named `segment`. Given the `files` of `source`, it copies them, and so is a log itself. */
  constructor(source: string, segment: string, files?: readonly WatchedFile[]) {
    this.source = source;
    this.segment = segment;
    this.files = files;
  }

  get report(): string {
    const what = this.files ? 'What the writer still holds of the log' : 'What was not written';
    if (this.failure === undefined) return `${what} is kept in ${this.dir}.`;
    return `${what} could not be kept${this.dir ? ` whole in ${this.dir}` : ''}: ${this.failure}.`;
  }

  /** `checkpoint` covers the log up to the last of these lines. One call at a time. */
  async keep(lines: readonly string[], checkpoint: string | undefined): Promise<void> {
    if (this.failure !== undefined || (this.dir && lines.length === 0)) return;
    const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
    try {
      if (this.dir) await this.append(this.dir, bytes);
      // The home folder may be on the very disk that has failed.
      else this.dir = await this.begin(rescuedFolder(), bytes).catch(() => this.begin(tmpdir(), bytes));
      if (!this.files) return;
      // A long log takes a while to copy, and the fault must not wait for that.
      this.copying ??= copyInto(this.dir, this.files).catch((error: unknown) => {
        this.failure ??= messageOf(error);
      });
      if (checkpoint) await replaceFile(realDisk, this.dir, CHECKPOINT_FILE, Buffer.from(checkpoint));
    } catch (error) {
      this.failure ??= messageOf(error);
    }
  }

  async finish(): Promise<void> {
    await this.copying;
  }

  private async begin(parent: string, bytes: Buffer): Promise<string> {
    await mkdir(parent, { recursive: true });
    const dir = await mkdtemp(join(parent, `pickbridge-${new Date().toISOString().replace(/:|\..*/g, '')}-`));
    await this.append(dir, bytes);
    await replaceFile(realDisk, dir, SOURCE_FILE, Buffer.from(this.source));
    await realDisk.syncFolder(parent);
    return dir;
  }

  private async append(dir: string, bytes: Buffer): Promise<void> {
    await changeDurably(await realDisk.open(join(dir, this.segment), 'existing'), (file) => file.append(bytes));
  }
}
