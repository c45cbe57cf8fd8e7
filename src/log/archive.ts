import { InputError } from '../../adapters/input-error.ts';
import { Attribution, type Work } from './attribution.ts';
import type { Checkpoint } from './checkpoint.ts';
import { recordRange } from './findings.ts';
import { type LineBlock, LineStream } from './lines.ts';
import type { Bookmark, LogIndex } from './log-index.ts';
import { BLOCK_LEAVES, consistencyRanges, inclusionProof, type MerkleTree, rootOf } from './merkle.ts';
import { isIncluded, type Receipt } from './receipt.ts';
import { parseRecord, type StoredRecord } from './record.ts';

/** A record, with what its robot had in hand just before it. */
export interface Filed<R = StoredRecord> {
  record: R;
  before: Work;
}

export interface ArchiveSource {
  dir: string;
  tree: MerkleTree;
  index: LogIndex;
  /** Gets all that was appended onto the disk. Resolves to whether the folder may be read. */
  flush(): Promise<boolean>;
  /** Is told that the folder does not hold what it should. */
  onMismatch(how: string): Promise<void>;
}

/** A receipt draws on a few neighbouring blocks, each more than once. */
const BLOCKS_KEPT = 3;

/**
 * Finds any record of an open log by its index. A restart has not read the old ones, so nothing is given out before its
 * block has been held against the writer's own tree.
 */
export class Archive {
  readonly #source: ArchiveSource;
  /** By their roots. */
  readonly #blocks = new Map<string, Filed[]>();

  constructor(source: ArchiveSource) {
    this.#source = source;
  }

  /** In order, to the end of the log or to the first block that the folder has lost. */
  async *from(first: number): AsyncGenerator<Filed> {
    for (let seq = first; seq < this.#source.tree.size; ) {
      const rest = (await this.#block(Math.floor(seq / BLOCK_LEAVES)))?.slice(seq % BLOCK_LEAVES);
      if (!rest) return;
      yield* rest;
      seq += rest.length;
    }
  }

  /** Proves a record against a checkpoint of this log. It reads the record's block, and the checkpoint's last. */
  async receipt(seq: number, checkpoint: Checkpoint): Promise<Receipt> {
    const { dir, tree, onMismatch } = this.#source;
    const { size } = checkpoint;
    if (!Number.isInteger(seq) || seq < 0 || seq >= size) {
      throw new InputError(`The log in ${dir} has no signed record ${seq}: its checkpoint covers ${size}.`);
    }
    const [block, place] = [Math.floor(seq / BLOCK_LEAVES), seq % BLOCK_LEAVES];
    let line = '';
    const leaves = await this.#leaves(block, size, (lines, at) => {
      if (at === place) line = lines.line().toString();
    });
    const roots = tree.blockRoots.slice(0, Math.floor(size / BLOCK_LEAVES));
    if (size % BLOCK_LEAVES > 0)
      roots.push(rootOf(block === roots.length ? leaves : await this.#leaves(roots.length, size)));
    const proof = place < leaves.length ? [...inclusionProof(leaves, place), ...inclusionProof(roots, block)] : [];
    const receipt = { line, index: seq, proof, checkpoint: checkpoint.text };
    if (isIncluded(receipt, checkpoint)) return receipt;
    await onMismatch(`the records that prove record ${seq} are not those that were signed`);
    throw new InputError(`The records in ${dir} do not match its checkpoint. Run "pickbridge audit" on it.`);
  }

  /** Proves that the first `size` records extend the first `old`. It reads at most two blocks. */
  async consistencyProof(old: number, size: number): Promise<string[]> {
    const read = new Map<number, Promise<string[]>>();
    const leavesOf = (block: number): Promise<string[]> => {
      const leaves = read.get(block) ?? this.#leaves(block, size);
      read.set(block, leaves);
      return leaves;
    };
    const proof: string[] = [];
    for (const { from, to } of consistencyRanges(old, size)) {
      const [first, last] = [Math.floor(from / BLOCK_LEAVES), Math.floor(to / BLOCK_LEAVES)];
      const isWithinBlock = to - from < BLOCK_LEAVES;
      const nodes = isWithinBlock
        ? (await leavesOf(first)).slice(from - first * BLOCK_LEAVES, to - first * BLOCK_LEAVES)
        : this.#source.tree.blockRoots.slice(first, last);
      if (!isWithinBlock && to % BLOCK_LEAVES > 0) nodes.push(rootOf(await leavesOf(last)));
      proof.push(rootOf(nodes));
    }
    return proof;
  }

  async #block(block: number): Promise<Filed[] | undefined> {
    const { tree, index, flush, onMismatch } = this.#source;
    const { size } = tree;
    const root = tree.blockRoots[block] ?? tree.openBlockRoot();
    if (!(await flush())) return undefined;
    const kept = this.#blocks.get(root);
    if (kept) return kept;

    const attribution = new Attribution(index.bookmarks[block]?.attribution);
    const filed: Filed[] = [];
    const leaves = await this.#leaves(block, size, (lines) => {
      const record = parseRecord(lines.line());
      if (typeof record === 'string') return;
      const before = attribution.workBefore(record);
      filed.push({ record: attribution.upgrade(record), before });
    });
    if (rootOf(leaves) !== root) {
      const first = block * BLOCK_LEAVES;
      await onMismatch(`something among ${recordRange(first, Math.min(size, first + BLOCK_LEAVES) - 1)} was changed`);
      return undefined;
    }
    if (this.#blocks.size >= BLOCKS_KEPT) this.#blocks.delete(this.#blocks.keys().next().value as string);
    this.#blocks.set(root, filed);
    return filed;
  }

  /** Those of one block, as the folder has them, within the first `size` records. */
  async #leaves(block: number, size: number, visit?: (lines: LineBlock, place: number) => void): Promise<string[]> {
    const { dir, index } = this.#source;
    const count = Math.min(BLOCK_LEAVES, size - block * BLOCK_LEAVES);
    const leaves: string[] = [];
    for await (const lines of new LineStream(dir, (index.bookmarks[block] as Bookmark).offset)) {
      while (lines.advance()) {
        visit?.(lines, leaves.length);
        if (leaves.push(lines.leaf()) === count) return leaves;
      }
    }
    return leaves;
  }
}
