/** A map as plain data, in its order. */
export type Entries<V> = [key: string, value: V][];

/** Fills a map that is still empty. */
export function refill<K, V>(map: Map<K, V>, entries: readonly (readonly [K, V])[]): void {
  for (const [key, value] of entries) map.set(key, value);
}
