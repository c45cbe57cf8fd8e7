import { open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { DRAFT_FILE } from './folder.ts';

export interface DiskFile {
  /** Writes all of the bytes at the end, or fails. */
  append(bytes: Uint8Array): Promise<void>;
  truncate(size: number): Promise<void>;
  sync(): Promise<void>;
  close(): Promise<void>;
}

/** Every operation by which a writer changes a log. */
export interface Disk {
  /** Opens for appending. `new` fails if the file is there. */
  open(path: string, mode: 'new' | 'existing'): Promise<DiskFile>;
  rename(from: string, to: string): Promise<void>;
  /** Succeeds if the file is not there. */
  remove(path: string): Promise<void>;
  syncFolder(path: string): Promise<void>;
}

export const realDisk: Disk = {
  async open(path, mode) {
    const file = await open(path, mode === 'new' ? 'ax' : 'a');
    return {
      append: (bytes) => file.appendFile(bytes),
      truncate: (size) => file.truncate(size),
      sync: () => file.datasync(),
      close: () => file.close(),
    };
  },
  rename,
  remove: (path) => rm(path, { force: true }),
  async syncFolder(path) {
    // Windows has no way to sync a folder.
    if (process.platform === 'win32') return;
    const folder = await open(path, 'r');
    await folder.sync().finally(() => folder.close());
  },
};

/** Runs `change` on a file, then syncs and closes it. */
export async function changeDurably(file: DiskFile, change: (file: DiskFile) => Promise<void>): Promise<void> {
  try {
    await change(file);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** After a crash the file is there whole, or as it was before. One call at a time for a folder. */
export async function replaceFile(disk: Disk, dir: string, name: string, bytes: Uint8Array): Promise<void> {
  const draft = join(dir, DRAFT_FILE);
  await changeDurably(await disk.open(draft, 'new'), (file) => file.append(bytes));
  await disk.rename(draft, join(dir, name));
  await disk.syncFolder(dir);
}
