import Flatbush from 'flatbush';
import type { Box } from './geometry.ts';

/** Fixed items, found by their bounding boxes. */
export class BoxIndex<T> {
  private readonly tree?: Flatbush;

  constructor(
    readonly items: readonly T[],
    boxOfItem: (item: T) => Box,
  ) {
    if (items.length === 0) return;
    this.tree = new Flatbush(items.length);
    for (const item of items) {
      const box = boxOfItem(item);
      this.tree.add(box.minX, box.minY, box.maxX, box.maxY);
    }
    this.tree.finish();
  }

  within(box: Box): T[] {
    if (!this.tree) return [];
    return this.tree.search(box.minX, box.minY, box.maxX, box.maxY).map((index) => this.items[index] as T);
  }
}
