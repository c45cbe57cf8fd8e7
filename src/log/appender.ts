import { InputError } from '../../adapters/input-error.ts';
import { Archive } from './archive.ts';
import { originOf, parseCheckpoint, signCheckpoint, type TreeHead } from './checkpoint.ts';
import { Cosigner } from './cosigner.ts';
import { type Disk, replaceFile } from './disk.ts';
import { isGone, LogChangedError, messageOf } from './errors.ts';
import { CHECKPOINT_FILE, storedFileName } from './folder.ts';
import type { FolderWatch } from './folder-watch.ts';
import type { SigningKey } from './keys.ts';
import type { LogIndex } from './log-index.ts';
import { leafHash, type MerkleTree, sha256 } from './merkle.ts';
import type { Receipt } from './receipt.ts';
import { type Envelope, finiteJson, formatRecord, type StoredRecord } from './record.ts';
import type { Recovery } from './recovery.ts';
import { Rescue } from './rescue.ts';
import type { SegmentAppender } from './segments.ts';
import { MAX_SIDE_FILE_BYTES } from './side-files.ts';
import { formatSnapshot } from './snapshot.ts';
import { nextSnapshotAt, SNAPSHOT_EVERY_BYTES, storeSnapshot, warnOfSnapshot } from './snapshot-file.ts';
import type { VerifiedLog } from './verify.ts';

export interface WriterSettings {
  key: SigningKey;
  disk: Disk;
  wallClock: () => Date;
  checkpointEveryRecords: number;
  checkpointEveryMs: number;
  /** They are asked to cosign checkpoints. */
  witnesses: readonly URL[];
  warn: (message: string) => void;
}

/** A locked, verified and recovered folder. */
export interface OpenedLog {
  dir: string;
  log: VerifiedLog;
  recovery: Recovery | undefined;
  segments: SegmentAppender;
  watch: FolderWatch;
  unlock: () => void;
  /** The length of the log, in bytes, from which a snapshot is due. */
  snapshotDueAt: number;
}

const ignore = (): void => {};

/** The one writer of a log. `openLog` makes it. */
export class LogWriter {
  readonly dir: string;
  readonly verifierKey: string;
  readonly archive: Archive;
  /** Set when the last run did not seal the log. Nothing is signed until a `recovery` record has been appended. */
  readonly recovery: Recovery | undefined;
  /**
   * The first failed write or sync, or the first change to the log by anything else. From then on nothing more reaches
   * the folder, and the message says where records are kept instead.
   */
  fault: Error | undefined;
  /** Whether the fault is such a change, so that what the folder holds can no longer be believed. */
  wasChanged = false;
  /** The text of the last checkpoint that this writer stored or found, whatever the folder holds by now. */
  lastCheckpoint: string | undefined;

  private readonly settings: WriterSettings;
  private readonly segments: SegmentAppender;
  private readonly watch: FolderWatch;
  private readonly patrol: NodeJS.Timeout;
  private readonly cosigners: Cosigner[];
  private readonly unlock: () => void;
  private readonly tree: MerkleTree;
  private readonly index: LogIndex;
  private readonly storedFiles: Map<string, string>;
  private origin: string | undefined;
  private lastLeaf: string;
  private signedSize: number;
  private snapshotDueAt: number;
  private recoveryOwed: boolean;
  private pending: string[] = [];
  private sinceCheckpoint = 0;
  private signWanted = false;
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<void> = Promise.resolve();
  private nextCommit: Promise<void> | undefined;
  private nextCheck: Promise<void> | undefined;
  private aftermath: { reason: string; rescue: Rescue } | undefined;
  private closing: Promise<void> | undefined;

  constructor({ dir, log, recovery, segments, watch, unlock, snapshotDueAt }: OpenedLog, settings: WriterSettings) {
    const { chain, firstLeaf, files, index } = log.scan;
    this.dir = dir;
    this.verifierKey = settings.key.verifier.text;
    this.recovery = recovery;
    this.settings = settings;
    this.segments = segments;
    this.watch = watch;
    this.patrol = setInterval(() => {
      void this.check();
      for (const cosigner of this.cosigners) void cosigner.offer();
    }, settings.checkpointEveryMs).unref();
    this.unlock = unlock;
    this.tree = chain.tree;
    this.index = index;
    this.snapshotDueAt = snapshotDueAt;
    this.storedFiles = files;
    this.origin = log.checkpoint?.origin ?? (firstLeaf && originOf(firstLeaf));
    this.lastLeaf = chain.lastLeaf;
    this.signedSize = log.checkpoint?.size ?? 0;
    this.lastCheckpoint = log.checkpoint?.text;
    this.recoveryOwed = recovery !== undefined;
    this.archive = new Archive({
      dir,
      tree: this.tree,
      index,
      flush: () =>
        this.sync()
          .catch(ignore)
          .then(() => !this.wasChanged),
      onMismatch: (how) => this.enqueue(() => Promise.reject(new LogChangedError(how))).catch(ignore),
    });
    this.cosigners = settings.witnesses.map(
      (url) =>
        new Cosigner(url, {
          archive: this.archive,
          lastCheckpoint: () => (this.fault ? undefined : this.lastCheckpoint),
          store: (name, text) => this.enqueue(() => replaceFile(settings.disk, dir, name, Buffer.from(text))),
          warn: settings.warn,
        }),
    );
  }

  /** The hash of record 0. */
  get firstLeaf(): string | undefined {
    return this.index.firstLeaf;
  }

  /** Whether it is so short that a restart may as well verify all of it. */
  get isShort(): boolean {
    return this.index.bytes < SNAPSHOT_EVERY_BYTES;
  }

  /** How many more bytes the log may grow before a snapshot is due. */
  get bytesUntilSnapshot(): number {
    return this.snapshotDueAt - this.index.bytes;
  }

  /** Buffers a record. It throws only for a body that cannot be logged, or after `close`; never for the disk. */
  append<B extends { type: string }>(body: B): B & Envelope {
    this.requireOpen();
    if ('seq' in body || 'prev' in body || 'time' in body) {
      throw new TypeError(`The body of a "${body.type}" record must leave "seq", "prev" and "time" to the log.`);
    }
    const time = this.settings.wallClock().toISOString();
    const chained = { seq: this.tree.size, type: body.type, time, prev: this.lastLeaf };
    const attributed = this.index.attribution.envelopeOf({ ...body, seq: chained.seq });
    const record = Object.assign(chained, attributed, body) as B & Envelope & StoredRecord;
    const line = formatRecord(record);
    this.lastLeaf = leafHash(line);
    this.tree.push(this.lastLeaf);
    this.index.add(record, this.lastLeaf, Buffer.byteLength(line));
    this.origin ??= originOf(this.lastLeaf);
    if (body.type === 'recovery') this.recoveryOwed = false;
    this.pending.push(line);
    this.scheduleCheckpoint();
    return record;
  }

  /**
   * Resolves when all that was appended so far is durable, in a folder that still holds the whole log. Callers that wait
   * together share one write and sync.
   */
  sync(): Promise<void> {
    this.nextCommit ??= this.enqueue(
      () => this.commit(),
      () => {
        this.nextCommit = undefined;
      },
    );
    return this.nextCommit;
  }

  /** Looks at every file of the log, and sets `fault` if one was changed. It never rejects. */
  check(): Promise<void> {
    this.nextCheck ??= this.enqueue(
      () => this.watch.check('full'),
      () => {
        this.nextCheck = undefined;
      },
    ).catch(ignore);
    return this.nextCheck;
  }

  /** Syncs, then signs all that was appended so far. */
  checkpoint(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sinceCheckpoint = 0;
    this.signWanted = true;
    return this.sync();
  }

  /**
   * Saves what `stateNow` gives as what follows from all that was appended so far, once that is durable and signed. It never rejects,
   * since without a snapshot a restart is only slower.
   */
  async snapshot(version: string, stateNow: () => unknown): Promise<void> {
    const head = this.head();
    if (!head || this.closing || this.fault) return;
    const { bytes } = this.index;
    this.snapshotDueAt = nextSnapshotAt(bytes, 0);
    try {
      const draft = { head, version, index: JSON.stringify(this.index.save(this.tree)), state: finiteJson(stateNow()) };
      this.snapshotDueAt = nextSnapshotAt(bytes, draft.index.length + draft.state.length);
      this.checkpoint().catch(ignore);
      // A failure here is the log's own, and the next `sync` reports it.
      await this.enqueue(() => {
        const files = this.watch.contents.map(({ known }) => known);
        return storeSnapshot(this.settings.disk, this.dir, formatSnapshot(draft, files, this.settings.key));
      }).catch(ignore);
    } catch (error) {
      warnOfSnapshot(this.dir, error);
    }
  }

  /** Signs all that was appended so far, and proves one record against that. */
  async receipt(seq: number): Promise<Receipt> {
    await this.checkpoint();
    return this.archive.receipt(seq, parseCheckpoint(Buffer.from(this.lastCheckpoint ?? ''), "The log's checkpoint"));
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
      await this.watch.check('quick');
      await this.store(stored, bytes, digest);
      this.storedFiles.set(stored, digest);
    });
    return { name: stored, sha256: digest };
  }

  /** Syncs, signs and unlocks. After a fault it unlocks and rejects. */
  close(): Promise<void> {
    const seal = async (): Promise<void> => {
      await this.watch.check('full');
      await this.segments.finish();
    };
    clearInterval(this.patrol);
    this.closing ??= this.checkpoint()
      .then(() => this.enqueue(seal))
      .then(async () => {
        await Promise.all(this.cosigners.map((cosigner) => cosigner.finish()));
      })
      .finally(async () => {
        await this.queue;
        await this.segments.close().catch(ignore);
        await this.watch.close();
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
  private enqueue(job: () => Promise<void>, onTurn?: () => void): Promise<void> {
    const done = this.queue.then(async () => {
      onTurn?.();
      if (!this.fault) await job().catch((cause: unknown) => this.fail(cause));
      if (!this.fault) return;
      await this.rescuePending();
      throw this.fault;
    });
    this.queue = done.catch(ignore);
    return done;
  }

  private async commit(): Promise<void> {
    const { pending } = this;
    const { size } = this.tree;
    // The first commit signs too, so that a log with records and no checkpoint is all but never a crash's doing.
    const due = (this.signWanted || this.signedSize === 0) && size > this.signedSize;
    const checkpoint = due ? this.signHead() : undefined;
    this.pending = [];
    this.signWanted = false;
    try {
      // A write would hide an edit behind new times, and must not add to a log that is no longer ours.
      if (pending.length > 0 || checkpoint) await this.watch.check('quick');
      await this.segments.append(pending, size - pending.length);
    } finally {
      this.pending = pending.concat(this.pending);
    }
    if (checkpoint) {
      await this.store(CHECKPOINT_FILE, Buffer.from(checkpoint));
      this.signedSize = size;
      this.lastCheckpoint = checkpoint;
    }
    await this.watch.check('quick');
  }

  /** Undefined while nothing may be signed. */
  private head(): TreeHead | undefined {
    const { origin, tree } = this;
    return origin && !this.recoveryOwed ? { origin, size: tree.size, root: tree.root() } : undefined;
  }

  private signHead(): string | undefined {
    const head = this.head();
    return head && signCheckpoint(head, this.settings.key);
  }

  private async store(name: string, bytes: Buffer, digest = sha256(bytes)): Promise<void> {
    await replaceFile(this.settings.disk, this.dir, name, bytes);
    await this.watch.add(name, digest);
  }

  private async fail(error: unknown): Promise<void> {
    // A folder that goes in the middle of a write shows first as a missing path.
    const found = isGone(error) ? await this.watch.check('full').then(ignore, (change: unknown) => change) : undefined;
    const cause = found ?? error;
    this.wasChanged = cause instanceof LogChangedError || isGone(cause);
    const reason = `Cannot write the log in ${this.dir}: ${messageOf(cause)}.`;
    const segment = this.segments.nextName(this.tree.size - this.pending.length);
    // A disk that is merely full still has the log, and no room for a copy.
    const rescue = new Rescue(this.dir, segment, this.wasChanged ? this.watch.contents : undefined);
    this.fault = new InputError(reason, { cause });
    this.aftermath = { reason, rescue };
  }

  private async rescuePending(): Promise<void> {
    const { fault, aftermath } = this;
    if (!fault || !aftermath) return;
    await aftermath.rescue.keep(this.pending.splice(0), this.signHead());
    if (this.closing) await aftermath.rescue.finish();
    fault.message = `${aftermath.reason} ${aftermath.rescue.report}`;
  }
}
