import { setFlagsFromString } from 'node:v8';

/** V8 would let each thread's heap grow to four times what is in use before collecting it. */
export function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

export const FLEET_HEAP_GROWTH = 60;
