/** Sets an entry as the newest. Past the bound, the oldest that may be dropped is, or else the oldest of all. */
export function keepRecent<V>(
  store: Map<string, V>,
  key: string,
  value: V,
  most: number,
  mayDrop: (value: V) => boolean = () => true,
): V {
  store.delete(key);
  if (store.size >= most) store.delete(oldest(store, mayDrop));
  store.set(key, value);
  return value;
}

function oldest<V>(store: Map<string, V>, mayDrop: (value: V) => boolean): string {
  for (const [key, value] of store) if (mayDrop(value)) return key;
  return store.keys().next().value as string;
}
