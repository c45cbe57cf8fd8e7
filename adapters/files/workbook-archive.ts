import { setImmediate } from 'node:timers/promises';
import { type Entry, fromBufferPromise } from 'yauzl';
import { InputError } from '../input-error.ts';
import { counted, megabytes } from './limits.ts';
import { PICK_LIST_LIMITS as MAX } from './pick-list-problems.ts';

const TAG_START = '<'.charCodeAt(0);

/** The converter unpacks without a bound and keeps an object for each tag, so the archive is measured first. */
export async function checkArchive(bytes: Uint8Array, name: string): Promise<void> {
  const archive = await fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
    lazyEntries: true,
  });
  if (archive.entryCount > MAX.workbookParts)
    throw new InputError(`${name}: has more than the limit of ${counted(MAX.workbookParts)} parts.`);
  const entries: Entry[] = [];
  for await (const entry of archive.eachEntry()) entries.push(entry);
  if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MAX.bytes)
    throw new InputError(`${name}: unpacks to more than the limit of ${megabytes(MAX.bytes)}. Save the sheet as CSV.`);
  let tags = 0;
  for (const entry of entries) {
    // A size may be a lie. The stream fails as soon as a part outgrows its own.
    const chunks: AsyncIterable<Buffer> = await archive.openReadStreamPromise(entry);
    for await (const chunk of chunks) {
      for (let at = chunk.indexOf(TAG_START); at >= 0; at = chunk.indexOf(TAG_START, at + 1)) tags++;
      if (tags > MAX.workbookTags)
        throw new InputError(
          `${name}: has more than the limit of ${counted(MAX.workbookTags)} XML tags. Save the sheet as CSV.`,
        );
      await setImmediate();
    }
  }
}
