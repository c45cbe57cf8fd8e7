import type { Field } from '../../planning/built-in/field.ts';

/** Visits the cell's eight neighbours, the same that the route search steps to. */
export function eachNeighbour({ columns, rows }: Field, cell: number, visit: (next: number) => void): void {
  const column = cell % columns;
  const row = (cell - column) / columns;
  for (let y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y += 1) {
    for (let x = Math.max(0, column - 1); x <= Math.min(columns - 1, column + 1); x += 1) {
      if (x !== column || y !== row) visit(y * columns + x);
    }
  }
}

/** Marks the seeds and all that open cells connect to them. Returns what is newly marked, the nearest first. */
export function flood(
  field: Field,
  marks: Uint8Array,
  seeds: Iterable<number>,
  isOpen: (cell: number, from: number) => boolean,
): number[] {
  const found = [...seeds].filter((cell) => !marks[cell]);
  for (const cell of found) marks[cell] = 1;
  for (const cell of found) {
    eachNeighbour(field, cell, (next) => {
      if (marks[next] || !isOpen(next, cell)) return;
      marks[next] = 1;
      found.push(next);
    });
  }
  return found;
}
