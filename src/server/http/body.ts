import type { Readable } from 'node:stream';
import { isContainer } from '../../../adapters/files/source.ts';
import { BOUNDS } from '../contract.ts';
import { Refused } from '../refused.ts';

const STOP_BODY = { bytes: 4096, milliseconds: 20 } as const;

function isDeeper(value: unknown, levels: number): boolean {
  if (!isContainer(value)) return false;
  if (levels === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) if (isDeeper(item, levels - 1)) return true;
  return false;
}

/** Every body is read as JSON, whatever its content type, so a bare `curl -d` works. An empty one is none. */
export function parseJson(text: string, field = 'body'): unknown {
  if (text.trim() === '') return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new Refused('invalid', `${field}: is not JSON: ${(error as Error).message}`, field);
  }
  if (!isDeeper(value, BOUNDS.bodyDepth)) return value;
  throw new Refused('invalid', `${field}: is nested more than ${BOUNDS.bodyDepth} levels deep.`, field);
}

/** Whatever of a stop's body comes at once and makes sense. The latch does not wait for a slow or endless one. */
export function hastyBody(stream: Readable): Promise<unknown> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const finish = (): void => {
      clearTimeout(timer);
      try {
        resolve(parseJson(Buffer.concat(chunks).toString()));
      } catch {
        resolve(undefined);
      }
    };
    const timer = setTimeout(finish, STOP_BODY.milliseconds);
    stream.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= STOP_BODY.bytes) chunks.push(chunk);
    });
    stream.on('end', finish).on('error', finish);
  });
}
