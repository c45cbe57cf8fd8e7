import { Attribution, type SavedAttribution } from './attribution.ts';
import { BLOCK_LEAVES, type MerkleTree, type SavedTree } from './merkle.ts';
import { FIRST_PREV, type StoredRecord } from './record.ts';

/** Where a block of records begins, and all that it takes to read on from there. */
export interface Bookmark {
  /** In bytes, through all segments joined. */
  offset: number;
  attribution: SavedAttribution;
}

/** All that the storage layer knows of the first `tree.size` records. */
export interface SavedIndex {
  tree: SavedTree;
  bytes: number;
  firstLeaf: string | undefined;
  lastLeaf: string;
  lastType: string | undefined;
  files: [name: string, digest: string][];
  bookmarks: Bookmark[];
  attribution: SavedAttribution;
}

/** Follows a log's records, so that a reader can begin at any block, and a restart at the end. */
export class LogIndex {
  readonly attribution: Attribution;
  readonly bookmarks: Bookmark[];
  bytes: number;
  firstLeaf: string | undefined;
  #lastLeaf: string;
  #lastType: string | undefined;
  /** The side files that records name. */
  readonly #files: Map<string, string>;

  constructor(saved?: SavedIndex) {
    this.attribution = new Attribution(saved?.attribution);
    this.bookmarks = saved?.bookmarks.slice() ?? [];
    this.bytes = saved?.bytes ?? 0;
    this.firstLeaf = saved?.firstLeaf;
    this.#lastLeaf = saved?.lastLeaf ?? FIRST_PREV;
    this.#lastType = saved?.lastType;
    this.#files = new Map(saved?.files);
  }

  /** Takes the next record, and upgrades it if it is of format 1. `length` is that of its line, without the newline. */
  add(record: StoredRecord, leaf: string, length: number): void {
    if (record.seq === this.bookmarks.length * BLOCK_LEAVES) {
      this.bookmarks.push({ offset: this.bytes, attribution: this.attribution.save() });
    }
    this.attribution.upgrade(record);
    this.bytes += length + 1;
    this.firstLeaf ??= leaf;
    this.#lastLeaf = leaf;
    this.#lastType = record.type;
    if (record.files) for (const [name, digest] of Object.entries(record.files)) this.#files.set(name, digest);
  }

  /** `tree` is that of the same records. */
  save(tree: MerkleTree): SavedIndex {
    return {
      tree: tree.save(),
      bytes: this.bytes,
      firstLeaf: this.firstLeaf,
      lastLeaf: this.#lastLeaf,
      lastType: this.#lastType,
      files: [...this.#files],
      bookmarks: this.bookmarks.slice(),
      attribution: this.attribution.save(),
    };
  }
}
