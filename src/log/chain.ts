import { type Findings, recordRange } from './findings.ts';
import type { SavedIndex } from './log-index.ts';
import { leafHash, MerkleTree } from './merkle.ts';
import { FIRST_PREV, type StoredRecord } from './record.ts';

/** A record whose `prev` does not fit. Either it was edited there, or the record before it was edited. */
interface BrokenLink {
  seq: number;
  /** What its leaf and the tree would be had it named the line that does precede it. */
  mendedLeaf: string;
  mendedRoot: string;
}

/** Follows the numbering and the hashes from line to line, builds the tree, and says where they break. */
export class Chain {
  readonly tree: MerkleTree;
  nextSeq: number;
  lastLeaf: string;
  broken = false;
  private readonly findings: Findings;
  private link: BrokenLink | undefined;
  private lastWasReported = false;

  constructor(findings: Findings, from?: SavedIndex) {
    this.tree = new MerkleTree(from?.tree);
    this.nextSeq = this.tree.size;
    this.lastLeaf = from?.lastLeaf ?? FIRST_PREV;
    this.findings = findings;
  }

  /** Takes a line that has the expected `seq` and `prev`. */
  extend(leaf: string): void {
    if (this.link) this.blame(false);
    this.lastWasReported = false;
    this.push(leaf);
  }

  /** Takes any line: its record, or the reason why it has none. */
  take(record: StoredRecord | string, line: Buffer, leaf: string): void {
    const expected = this.nextSeq;
    const readable = typeof record !== 'string';
    if (readable && record.seq === expected && record.prev === this.lastLeaf) {
      this.extend(leaf);
      return;
    }
    this.broken = true;
    // Next to damage that is already reported, a line that does not fit says nothing new.
    const ownPrevEdited = readable && this.link?.mendedLeaf === record.prev;
    const explained = this.lastWasReported || ownPrevEdited;
    if (this.link) this.blame(ownPrevEdited);
    this.lastWasReported = false;

    if (!readable) {
      this.report('malformed', `Record ${expected} cannot be read: ${record}.`);
    } else if (record.seq === expected) {
      if (!explained) this.suspect(record, line);
    } else if (record.prev === this.lastLeaf) {
      this.report('edited', `Record ${expected} was edited: it is numbered ${record.seq}.`);
    } else if (record.seq > expected) {
      const range = recordRange(expected, record.seq - 1);
      this.findings.add('integrity.gap', expected, `The log skips ${range}: deleted, moved, or in a lost segment.`);
      this.nextSeq = record.seq;
    } else {
      if (!explained) this.report('order', `Record ${record.seq} was moved or repeated: ${expected} belongs here.`);
      // The numbering does not follow a stray line back, or sound records before it would be accused.
      this.lastWasReported = true;
      this.tree.push(leaf);
      return;
    }
    this.push(leaf);
  }

  /** `signedRoot` stands in for the record after the last, to tell which side of a final broken link was edited. */
  finish(signedRoot: string | undefined): void {
    if (this.link) this.blame(this.link.mendedRoot === signedRoot);
  }

  private push(leaf: string): void {
    this.tree.push(leaf);
    this.lastLeaf = leaf;
    this.nextSeq++;
  }

  private report(code: string, message: string): void {
    this.findings.add(`integrity.${code}`, this.nextSeq, message);
    this.lastWasReported = true;
  }

  private suspect({ seq, prev }: StoredRecord, line: Buffer): void {
    if (this.tree.size === 0) {
      this.report('edited', 'Record 0 was edited: it names a record before it.');
      return;
    }
    const mendedLeaf = leafHash(line.toString().replace(prev, this.lastLeaf));
    this.link = { seq, mendedLeaf, mendedRoot: this.tree.rootWith(mendedLeaf) };
  }

  private blame(ownPrevEdited: boolean): void {
    const { seq } = this.link as BrokenLink;
    this.link = undefined;
    if (ownPrevEdited) {
      this.findings.add('integrity.edited', seq, `Record ${seq} was edited: its "prev" was changed.`);
    } else {
      const message = `Record ${seq - 1} was edited: it does not have the hash that record ${seq} gives for it.`;
      this.findings.add('integrity.edited', seq - 1, message);
    }
  }
}
