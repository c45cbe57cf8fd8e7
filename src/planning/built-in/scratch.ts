/** Buffers that no search is using. The collector may take them. */
let spare: WeakRef<ArrayBuffer>[] = [];

function takeSpare(bytes: number): ArrayBuffer | undefined {
  const taken = spare.find((each) => each.deref()?.byteLength === bytes);
  spare = spare.filter((each) => each !== taken && each.deref());
  return taken?.deref();
}

/**
 * Lends a search its rasters. New ones for each route would bring on a full collection every few dozen routes, and a
 * stop would have to wait for it.
 */
export class Scratch {
  readonly #lent: ArrayBuffer[] = [];

  /** It holds whatever its last user left. */
  borrow<T>(Kind: { new (buffer: ArrayBuffer): T; BYTES_PER_ELEMENT: number }, length: number): T {
    const bytes = length * Kind.BYTES_PER_ELEMENT;
    const buffer = takeSpare(bytes) ?? new ArrayBuffer(bytes);
    this.#lent.push(buffer);
    return new Kind(buffer);
  }

  /** Nothing that was borrowed may be used after this. */
  giveBack(): void {
    spare.push(...this.#lent.splice(0).map((buffer) => new WeakRef(buffer)));
  }
}
