import { finished } from 'node:stream/promises';
import { type Entry, fromBufferPromise } from 'yauzl';
import { InputError } from '../input-error.ts';
import { counted, megabytes } from './limits.ts';
import { PICK_LIST_LIMITS as MOST } from './pick-list-problems.ts';

/** The converter unpacks without a bound, so the archive is measured first. */
export async function checkArchive(bytes: Uint8Array, name: string): Promise<void> {
  const archive = await fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
    lazyEntries: true,
  });
  if (archive.entryCount > MOST.workbookParts)
    throw new InputError(`${name}: has more than the limit of ${counted(MOST.workbookParts)} parts.`);
  const entries: Entry[] = [];
  for await (const entry of archive.eachEntry()) entries.push(entry);
  if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MOST.bytes)
    throw new InputError(`${name}: unpacks to more than the limit of ${megabytes(MOST.bytes)}. Save the sheet as CSV.`);
  // A size may be a lie. The stream fails as soon as a part outgrows its own.
  for (const entry of entries) await finished((await archive.openReadStreamPromise(entry)).resume());
}
