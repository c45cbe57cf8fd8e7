import { hash } from 'node:crypto';

// RFC 6962, section 2.1. Hashes are lowercase hex, which Node makes faster than it makes a Buffer.

export const HASH_PATTERN = /^[0-9a-f]{64}$/;

export function sha256(bytes: Uint8Array | string): string {
  return hash('sha256', bytes, 'hex');
}

export function leafHash(line: Uint8Array | string): string {
  return sha256(typeof line === 'string' ? `\0${line}` : Buffer.concat([Buffer.of(0), line]));
}

const nodeInput = Buffer.alloc(65, 1);

function nodeHash(left: string, right: string): string {
  nodeInput.write(left, 1, 'hex');
  nodeInput.write(right, 33, 'hex');
  return sha256(nodeInput);
}

/** The leaves of one block of the index. A power of two, so that each block is a subtree. */
export const BLOCK_LEAVES = 512;

export interface SavedTree {
  size: number;
  peaks: string[];
  blockRoots: string[];
}

const rootOfPeaks = (peaks: readonly string[]): string =>
  peaks.length === 0 ? sha256('') : peaks.reduceRight((right, left) => nodeHash(left, right));

/** A growing tree that keeps one hash for each level, and one for each full block. */
export class MerkleTree {
  size: number;
  readonly blockRoots: string[];
  /** Roots of the full subtrees, largest first. */
  private readonly peaks: string[];

  constructor({ size, peaks, blockRoots }: SavedTree = { size: 0, peaks: [], blockRoots: [] }) {
    this.size = size;
    this.peaks = [...peaks];
    this.blockRoots = [...blockRoots];
  }

  push(leaf: string): void {
    let node = leaf;
    for (let width = this.size, leaves = 2; width % 2 === 1; width = (width - 1) / 2, leaves *= 2) {
      node = nodeHash(this.peaks.pop() as string, node);
      if (leaves === BLOCK_LEAVES) this.blockRoots.push(node);
    }
    this.peaks.push(node);
    this.size++;
  }

  root(): string {
    return rootOfPeaks(this.peaks);
  }

  /** The root of the leaves after the last full block. */
  openBlockRoot(): string {
    const subtrees = (this.size % BLOCK_LEAVES).toString(2).replaceAll('0', '').length;
    return rootOfPeaks(this.peaks.slice(this.peaks.length - subtrees));
  }

  /** What the root would be after one more leaf. */
  rootWith(leaf: string): string {
    return rootOfPeaks([...this.peaks, leaf]);
  }

  save(): SavedTree {
    return { size: this.size, peaks: [...this.peaks], blockRoots: [...this.blockRoots] };
  }
}

export function rootOf(leaves: readonly string[]): string {
  const tree = new MerkleTree();
  for (const leaf of leaves) tree.push(leaf);
  return tree.root();
}

/** The leaves under one node. */
export interface Range {
  from: number;
  to: number;
}

/** The leaves under each sibling on the way from leaf `index` up to the root. */
function siblingRanges(index: number, size: number): Range[] {
  const ranges = [];
  for (let from = 0, to = size; to - from > 1; ) {
    let half = 1;
    while (half * 2 < to - from) half *= 2;
    const split = from + half;
    if (index < split) {
      ranges.unshift({ from: split, to });
      to = split;
    } else {
      ranges.unshift({ from, to: split });
      from = split;
    }
  }
  return ranges;
}

/** The nodes that prove a tree of `size` leaves to extend one of `old`. Section 2.1.2. */
export function consistencyRanges(old: number, size: number): Range[] {
  if (old === 0 || old >= size) return [];
  let width = 1;
  while (old % (2 * width) === 0) width *= 2;
  const above = siblingRanges(old - 1, size).filter(({ from, to }) => to <= old - width || from >= old);
  return width === old ? above : [{ from: old - width, to: old }, ...above];
}

function isInTree(index: number, size: number): boolean {
  return Number.isSafeInteger(index) && Number.isSafeInteger(size) && index >= 0 && index < size;
}

/** Hashes the nodes of a proof as the leaves stream by. Leaves past `size` are ignored. */
export class Prover {
  private readonly siblings: (Range & { tree: MerkleTree })[];
  private readonly size: number;
  private seen = 0;

  constructor(ranges: readonly Range[], size: number) {
    this.size = size;
    this.siblings = ranges.map((range) => ({ ...range, tree: new MerkleTree() }));
  }

  push(leaf: string): void {
    const at = this.seen++;
    this.siblings.find(({ from, to }) => from <= at && at < to)?.tree.push(leaf);
  }

  /** Nothing until all `size` leaves have come. */
  proof(): string[] | undefined {
    return this.seen < this.size ? undefined : this.siblings.map(({ tree }) => tree.root());
  }
}

export class InclusionProver extends Prover {
  constructor(index: number, size: number) {
    if (!isInTree(index, size)) throw new RangeError(`A tree of ${size} leaves has no leaf ${index}.`);
    super(siblingRanges(index, size), size);
  }
}

export function inclusionProof(leaves: readonly string[], index: number): string[] {
  return siblingRanges(index, leaves.length).map(({ from, to }) => rootOf(leaves.slice(from, to)));
}

export interface Inclusion {
  leaf: string;
  index: number;
  size: number;
  proof: readonly string[];
  root: string;
}

export function verifyInclusion({ leaf, index, size, proof, root }: Inclusion): boolean {
  if (!isInTree(index, size) || ![leaf, ...proof].every((digest) => HASH_PATTERN.test(digest))) return false;
  const onLeft = siblingRanges(index, size).map(({ from }) => from < index);
  if (onLeft.length !== proof.length) return false;
  const climb = (node: string, sibling: string, level: number): string =>
    onLeft[level] ? nodeHash(sibling, node) : nodeHash(node, sibling);
  return proof.reduce(climb, leaf) === root;
}
