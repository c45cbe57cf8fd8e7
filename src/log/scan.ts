import { Chain } from './chain.ts';
import { LogReadError } from './errors.ts';
import type { Findings } from './findings.ts';
import { type LineBlock, LineStream } from './lines.ts';
import { LogIndex, type SavedIndex } from './log-index.ts';
import { isKnownFormat, LOG_FORMAT, parseRecord, type StoredRecord } from './record.ts';
import { changedFileMessage, hashSideFile } from './side-files.ts';
import { Skimmer } from './skim.ts';

export interface ScanOptions {
  /** Takes the records that this covers as sound, and begins after them. */
  from?: SavedIndex;
  /** Parses only the records that the storage layer must read, so `onRecord` sees only some. */
  skim?: boolean;
  /** Gets each readable record, before the log as a whole is known to be sound. */
  onRecord?: (record: StoredRecord, bytes: number) => void;
  /** Gets each block of lines before any of it is checked. */
  beforeBlock?: (block: LineBlock) => Promise<void> | undefined;
  /** Called after each few hundred kilobytes of records, and after the last. */
  onBlock?: () => void;
}

const ALWAYS_PARSED = new Set(['run', 'recovery']);

/** One pass over the segments: the chain, the tree, the format version and the side files. */
export class Scan {
  readonly chain: Chain;
  /** The root that the tree had at each size asked for, if it got that far. */
  readonly roots = new Map<number, string>();
  /** The hash of each side file that a record names and the folder holds. */
  readonly files: Map<string, string>;
  /** Left empty by a skim. */
  readonly index: LogIndex;
  indexAtSnapshot: SavedIndex | undefined;
  firstLeaf: string | undefined;
  lastType: string | undefined;
  torn: Buffer = Buffer.alloc(0);
  private readonly dir: string;
  private readonly findings: Findings;
  private readonly options: ScanOptions;
  private readonly skimmer = new Skimmer();

  constructor(dir: string, findings: Findings, options: ScanOptions) {
    this.dir = dir;
    this.findings = findings;
    this.options = options;
    const { from } = options;
    this.chain = new Chain(findings, from);
    this.index = new LogIndex(from);
    this.files = new Map(from?.files);
    this.firstLeaf = from?.firstLeaf;
    this.lastType = from?.lastType;
  }

  async run(sizes: readonly number[], snapshotSize?: number): Promise<void> {
    const { tree } = this.chain;
    const lines = new LineStream(this.dir, this.index.bytes);
    if (sizes.includes(tree.size)) this.roots.set(tree.size, tree.root());
    for await (const block of this.readable(lines)) {
      await this.options.beforeBlock?.(block);
      while (block.advance()) {
        this.takeLine(block);
        if (sizes.includes(tree.size)) this.roots.set(tree.size, tree.root());
        if (tree.size === snapshotSize) this.indexAtSnapshot = this.index.save(tree);
      }
      this.options.onBlock?.();
    }
    this.torn = lines.torn;
  }

  private async *readable(lines: LineStream): AsyncGenerator<LineBlock> {
    try {
      yield* lines;
    } catch (error) {
      if (!(error instanceof LogReadError)) throw error;
      this.chain.broken = true;
      this.findings.add('integrity.malformed', this.chain.nextSeq, `${error.message} Nothing after it was checked.`);
    }
  }

  private takeLine(block: LineBlock): void {
    const { chain, options } = this;
    const leaf = block.leaf();
    this.firstLeaf ??= leaf;
    this.lastType = options.skim ? this.skimmer.typeOf(block, chain.nextSeq, chain.lastLeaf) : undefined;
    if (this.lastType !== undefined && !ALWAYS_PARSED.has(this.lastType)) {
      chain.extend(leaf);
      return;
    }
    const line = block.line();
    const record = parseRecord(line);
    chain.take(record, line, leaf);
    if (typeof record === 'string') return;
    const seq = chain.nextSeq - 1;
    this.lastType = record.type;
    if (options.skim) this.skimmer.learn(record);
    if (record.type === 'run') this.checkFormat(seq, record.format);
    if (record.files) for (const [name, digest] of Object.entries(record.files)) this.checkFile(seq, name, digest);
    if (!options.skim) this.index.add(record, leaf, line.length);
    options.onRecord?.(record, line.length);
  }

  private checkFormat(seq: number, format: unknown): void {
    if (isKnownFormat(format)) return;
    if (typeof format === 'number' && format > LOG_FORMAT) {
      const message =
        `Record ${seq} opens a run in log format ${format}, and this version of pickbridge reads up to format ` +
        `${LOG_FORMAT}. That alone is no sign of tampering: use a later version.`;
      this.findings.add('integrity.format', seq, message);
    } else {
      this.findings.add('integrity.malformed', seq, `Record ${seq} opens a run without a valid format version.`);
    }
  }

  private checkFile(seq: number, name: string, digest: string): void {
    try {
      const actual = this.files.get(name) ?? hashSideFile(this.dir, name);
      this.files.set(name, actual);
      if (actual !== digest) this.findings.add('integrity.file', seq, changedFileMessage(this.dir, name));
    } catch (error) {
      if (!(error instanceof LogReadError)) throw error;
      this.findings.add('integrity.file', seq, `${error.message} Record ${seq} names it.`);
    }
  }
}
