export const MAX_TIMER = 2_147_483_647;

/** A timer overflows at about 25 days, and would then fire at once. */
export function milliseconds(seconds: number): number {
  return Math.min(Math.ceil(seconds * 1000), MAX_TIMER);
}
