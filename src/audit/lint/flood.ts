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
  let from = 0;
  const visit = (next: number): void => {
    if (marks[next] || !isOpen(next, from)) return;
    marks[next] = 1;
    found.push(next);
  };
  for (from of found) eachNeighbour(field, from, visit);
  return found;
}

/** The marked cells that have a neighbour which is not. */
export function rimOf(field: Field, marks: Uint8Array): number[] {
  const isRim = new Uint8Array(marks.length);
  const visit = (next: number): void => {
    isRim[next] = marks[next] as number;
  };
  for (let cell = marks.indexOf(0); cell >= 0; cell = marks.indexOf(0, cell + 1)) eachNeighbour(field, cell, visit);
  const rim: number[] = [];
  for (let cell = isRim.indexOf(1); cell >= 0; cell = isRim.indexOf(1, cell + 1)) rim.push(cell);
  return rim;
}
