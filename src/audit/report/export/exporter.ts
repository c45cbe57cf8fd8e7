import type { Visitor } from '../reading.ts';

/** Takes entries as they are read, and writes them out when asked. */
export interface Exporter {
  visit: Visitor;
  drain(): Promise<void>;
  /** Given the reading's caveats, it returns any of its own. */
  end(caveats: readonly string[]): Promise<string[]>;
}
