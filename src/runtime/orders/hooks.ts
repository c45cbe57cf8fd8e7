import type { OrderedPick } from '../../log/records/shift.ts';
import type { ShiftEvent } from './results.ts';

/** How a caller follows a shift, and lends it a hand. */
export interface ShiftHooks {
  onProgress?(event: ShiftEvent): void;
  /** Awaited before each turn of a pick, so that its carton can be stocked just in time. */
  beforePick?(pick: OrderedPick, index: number): Promise<void>;
  /** Awaited when a bay is full, with the cartons that may be collected. If it stays full, its lines come last. */
  onFullBay?(bay: string, cartons: string[], signal: AbortSignal): Promise<void>;
  /** When only lines for full bays are left, waits until someone reports a carton collected. Default: refuses them. */
  waitForRoom?: boolean;
  /** Ends with those lines still open, neither waiting nor refusing them. */
  keepsOpen?: boolean;
  /** Asked before each pick, while the deck is empty. If so, the shift halts there. */
  givesWay?(): boolean;
}
