import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../adapters/input-error.ts';
import { errorCode } from './errors.ts';
import { LOCK_FILE } from './folder.ts';

// The kernel holds the lock for as long as a descriptor is open. So it ends with its process, however that ends,
// outlasts any pause, and is not copied with the folder. A lock file with a timeout or a process id cannot do all three.

export class LogLockedError extends InputError {}

const BSD_O_EXLOCK = 0x20;
const WINDOWS_O_EXLOCK = 0x10000000;
/** A process that was killed a moment ago may still be closing its files. */
const RETRY_DELAYS_MS = [20, 80, 200];

/** Node has no flock(2). A lock that flock(1) takes on a shared descriptor stays with us when that program exits. */
async function flock(fd: number, dir: string): Promise<boolean> {
  const env = { PATH: [process.env.PATH, '/usr/bin', '/bin'].filter(Boolean).join(':') };
  const child = spawn('flock', ['-xn', '3'], { env, stdio: ['ignore', 'ignore', 'pipe', fd] });
  let complaint = '';
  child.stderr?.on('data', (text) => {
    complaint += text;
  });
  const [status] = await once(child, 'close').catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new InputError(`Cannot lock ${dir}: the program "flock" is missing. Install util-linux or BusyBox.`);
  });
  if (status === 0 || (status === 1 && complaint === '')) return status === 0;
  throw new InputError(`Cannot lock ${dir}: ${complaint.trim() || 'flock was interrupted'}`);
}

async function lockWithFlock(dir: string): Promise<number | undefined> {
  const fd = openSync(dir, 'r');
  let held = false;
  try {
    held = await flock(fd, dir);
    return held ? fd : undefined;
  } finally {
    if (!held) closeSync(fd);
  }
}

function lockOnOpen(dir: string): number | undefined {
  try {
    return process.platform === 'win32'
      ? openSync(join(dir, LOCK_FILE), constants.O_CREAT | constants.O_RDWR | WINDOWS_O_EXLOCK)
      : openSync(dir, constants.O_RDONLY | constants.O_NONBLOCK | BSD_O_EXLOCK);
  } catch (error) {
    if (errorCode(error) === 'EAGAIN' || errorCode(error) === 'EBUSY') return undefined;
    throw error;
  }
}

/** Takes the one writer's lock on a folder. Call the result once to release it. */
export async function lockFolder(dir: string): Promise<() => void> {
  const locksOnOpen = ['darwin', 'freebsd', 'netbsd', 'openbsd', 'win32'].includes(process.platform);
  for (let attempt = 0; ; attempt++) {
    const fd = locksOnOpen ? lockOnOpen(dir) : await lockWithFlock(dir);
    if (fd !== undefined) return () => closeSync(fd);
    const delay = RETRY_DELAYS_MS[attempt];
    if (delay === undefined) {
      throw new LogLockedError(
        `The log in ${dir} is locked by another writer. Stop that one, or choose another folder.`,
      );
    }
    await sleep(delay);
  }
}
