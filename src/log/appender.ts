import { InputError } from '../../adapters/input-error.ts';
import { originOf, signCheckpoint } from './checkpoint.ts';
import { type Disk, replaceFile } from './disk.ts';
import { messageOf } from './errors.ts';
import { CHECKPOINT_FILE, storedFileName } from './folder.ts';
import type { SigningKey } from './keys.ts';
import { leafHash, type MerkleTree, sha256 } from './merkle.ts';
import { type Envelope, formatRecord } from './record.ts';
import type { Recovery } from './recovery.ts';
import type { SegmentAppender } from './segments.ts';
import { MAX_SIDE_FILE_BYTES } from './side-files.ts';
import type { VerifiedLog } from './verify.ts';

export interface WriterSettings {
  key: SigningKey;
  disk: Disk;
  wallClock: () => Date;
  checkpointEveryRecords: number;
  checkpointEveryMs: number;
}

/** A locked, verified and recovered folder. */
export interface OpenedLog {
  dir: string;
  log: VerifiedLog;
  recovery: Recovery | undefined;
  segments: SegmentAppender;
  unlock: () => void;
}

const ignore = (): void => {};

/** The one writer of a log. `openLog` makes it. */
export class LogWriter {
  readonly dir: string;
  readonly verifierKey: string;
  /** Set when the last run did not seal the log. Nothing is signed until a `recovery` record has been appended. */
  readonly recovery: Recovery | undefined;
  /** The first failed write or sync. From then on nothing more reaches the disk. */
  fault: Error | undefined;

  private readonly settings: WriterSettings;
  private readonly segments: SegmentAppender;
  private readonly unlock: () => void;
  private readonly tree: MerkleTree;
  private readonly storedFiles: Map<string, string>;
  private origin: string | undefined;
  private lastLeaf: string;
  private signedSize: number;
  private recoveryOwed: boolean;
  private pending: string[] = [];
  private sinceCheckpoint = 0;
  private signWanted = false;
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<void> = Promise.resolve();
  private nextCommit: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  constructor({ dir, log, recovery, segments, unlock }: OpenedLog, settings: WriterSettings) {
    const { chain, firstLeaf, files } = log.scan;
    this.dir = dir;
    this.verifierKey = settings.key.verifier.text;
    this.recovery = recovery;
    this.settings = settings;
    this.segments = segments;
    this.unlock = unlock;
    this.tree = chain.tree;
    this.storedFiles = files;
    this.origin = log.checkpoint?.origin ?? (firstLeaf && originOf(firstLeaf));
    this.lastLeaf = chain.lastLeaf;
    this.signedSize = log.checkpoint?.size ?? 0;
    this.recoveryOwed = recovery !== undefined;
  }

  /** Buffers a record. It throws only for a body that cannot be logged, or after `close`; never for the disk. */
  append<B extends { type: string }>(body: B): B & Envelope {
    this.requireOpen();
    if ('seq' in body || 'prev' in body || 'time' in body) {
      throw new TypeError(`The body of a "${body.type}" record must leave "seq", "prev" and "time" to the log.`);
    }
    const time = this.settings.wallClock().toISOString();
    const record = Object.assign({ seq: this.tree.size, type: body.type, time, prev: this.lastLeaf }, body);
    const line = formatRecord(record);
    this.lastLeaf = leafHash(line);
    this.tree.push(this.lastLeaf);
    this.origin ??= originOf(this.lastLeaf);
    if (body.type === 'recovery') this.recoveryOwed = false;
    if (!this.fault) {
      this.pending.push(line);
      this.scheduleCheckpoint();
    }
    return record;
  }

  /** Resolves when all that was appended so far is durable. Callers that wait together share one write and sync. */
  sync(): Promise<void> {
    this.nextCommit ??= this.enqueue(() => this.commit());
    return this.nextCommit;
  }

  /** Syncs, then signs all that was appended so far. */
  checkpoint(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sinceCheckpoint = 0;
    this.signWanted = true;
    return this.sync();
  }

  /** Stores a side file durably under a name made from its hash. A record's `files` then binds it to the log. */
  async addFile(name: string, content: Uint8Array | string): Promise<{ name: string; sha256: string }> {
    this.requireOpen();
    const bytes = Buffer.from(content);
    if (bytes.length > MAX_SIDE_FILE_BYTES) {
      throw new InputError(`${name} is larger than the ${MAX_SIDE_FILE_BYTES} bytes that a log keeps of one file.`);
    }
    const digest = sha256(bytes);
    const stored = storedFileName(name, digest);
    await this.enqueue(async () => {
      if (this.storedFiles.get(stored) === digest) return;
      await replaceFile(this.settings.disk, this.dir, stored, bytes);
      this.storedFiles.set(stored, digest);
    });
    return { name: stored, sha256: digest };
  }

  /** Syncs, signs and unlocks. After a fault it unlocks and rejects. */
  close(): Promise<void> {
    this.closing ??= this.checkpoint()
      .then(() => this.enqueue(() => this.segments.close()))
      .finally(async () => {
        await this.queue;
        await this.segments.close().catch(ignore);
        this.unlock();
      });
    return this.closing;
  }

  private requireOpen(): void {
    if (this.closing) throw new Error(`The log in ${this.dir} is closed.`);
  }

  private scheduleCheckpoint(): void {
    // A failure is kept in `fault`, and the next `sync` reports it.
    const start = (): void => void this.checkpoint().catch(ignore);
    if (++this.sinceCheckpoint >= this.settings.checkpointEveryRecords) start();
    else this.timer ??= setTimeout(start, this.settings.checkpointEveryMs).unref();
  }

  /** Disk work runs one job at a time, and none after a failure: a second sync may succeed though the data is lost. */
  private enqueue(job: () => Promise<void>): Promise<void> {
    const done = this.queue.then(async () => {
      if (this.fault) throw this.fault;
      try {
        await job();
      } catch (cause) {
        this.fault = new InputError(`Cannot write the log in ${this.dir}: ${messageOf(cause)}`, { cause });
        this.pending = [];
        throw this.fault;
      }
    });
    this.queue = done.catch(ignore);
    return done;
  }

  private async commit(): Promise<void> {
    const { pending, origin } = this;
    const { size } = this.tree;
    // The first commit signs too, so that a log with records and no checkpoint is all but never a crash's doing.
    const due = (this.signWanted || this.signedSize === 0) && size > this.signedSize && !this.recoveryOwed;
    const head = due && origin ? { origin, size, root: this.tree.root() } : undefined;
    this.pending = [];
    this.signWanted = false;
    this.nextCommit = undefined;
    await this.segments.append(pending, size - pending.length);
    if (!head) return;
    const { disk, key } = this.settings;
    await replaceFile(disk, this.dir, CHECKPOINT_FILE, Buffer.from(signCheckpoint(head, key)));
    this.signedSize = size;
  }
}
