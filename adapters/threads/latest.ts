import { deserialize, serialize } from 'node:v8';

const HEADER_BYTES = 16;
const [VERSION, LENGTHS] = [0, 1];

/**
 * The latest of the values that one thread writes, for another to read. Nothing queues up while the reader is busy,
 * and neither waits for the other: the writer fills one half of the memory while the other half is on show.
 */
export class Latest<T> {
  readonly memory: SharedArrayBuffer;
  readonly #header: Int32Array;
  readonly #capacity: number;
  #known: { version: number; value: T | undefined } = { version: 0, value: undefined };

  static allocate<T>(capacity: number): Latest<T> {
    return new Latest(new SharedArrayBuffer(HEADER_BYTES + 2 * capacity));
  }

  constructor(memory: SharedArrayBuffer) {
    this.memory = memory;
    this.#header = new Int32Array(memory, 0, 3);
    this.#capacity = (memory.byteLength - HEADER_BYTES) / 2;
  }

  /** Changes with every write. */
  get version(): number {
    return Atomics.load(this.#header, VERSION);
  }

  /** A value that does not fit is read as undefined. */
  write(value: T): void {
    const whole = serialize(value);
    const bytes = whole.length <= this.#capacity ? whole : serialize(undefined);
    const half = (this.version + 1) & 1;
    this.#bytes(half, bytes.length).set(bytes);
    Atomics.store(this.#header, LENGTHS + half, bytes.length);
    Atomics.add(this.#header, VERSION, 1);
  }

  read(): T | undefined {
    for (let { version } = this; version !== this.#known.version; { version } = this) {
      const half = version & 1;
      const copy = Buffer.from(this.#bytes(half, Atomics.load(this.#header, LENGTHS + half)));
      // Once it has moved on, the writer may have begun on this half again.
      if (version === this.version) this.#known = { version, value: deserialize(copy) };
    }
    return this.#known.value;
  }

  #bytes(half: number, length: number): Uint8Array {
    return new Uint8Array(this.memory, HEADER_BYTES + half * this.#capacity, length);
  }
}
