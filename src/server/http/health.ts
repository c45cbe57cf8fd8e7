import { untilAborted } from '../../runtime/abort.ts';
import type { ResponseOf } from '../contract.ts';
import type { Hub } from '../hub.ts';

/** A probe is answered after this long even if the disk is busy. */
const DISK_PATIENCE_MS = 1000;

/** Anyone may ask, so it gives a cause and no path. */
export async function healthOf({ journal: { log }, closing }: Hub): Promise<ResponseOf<'health'>> {
  await untilAborted(() => log.check(), AbortSignal.timeout(DISK_PATIENCE_MS));
  if (log.fault) return { ok: false, cause: 'log' };
  return closing.signal.aborted ? { ok: false, cause: 'closing' } : { ok: true };
}
