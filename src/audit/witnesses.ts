import { type Checkpoint, MAX_CHECKPOINT_BYTES, parseCheckpoint } from '../log/checkpoint.ts';
import { LogReadError } from '../log/errors.ts';
import type { Findings } from '../log/findings.ts';
import { COSIGNED_PREFIX, listFolder, readEntry } from '../log/folder.ts';
import type { VerifierKey } from '../log/keys.ts';
import { LineStream } from '../log/lines.ts';
import { consistencyRanges, Prover, type Range } from '../log/merkle.ts';
import { isCosignedBy, submit } from '../log/witness.ts';

export interface Witnesses {
  /** Each is asked what it has seen. */
  urls: readonly URL[];
  /** Each must have cosigned all that the log's checkpoint covers. */
  keys: readonly VerifierKey[];
}

const MAX_FILES = 100;

async function rootsOf(dir: string, ranges: readonly Range[], size: number): Promise<string[]> {
  if (ranges.length === 0) return [];
  const prover = new Prover(ranges, size);
  for await (const block of new LineStream(dir)) while (block.advance()) prover.push(block.leaf());
  return prover.proof() ?? [];
}

function storedIn(dir: string): Checkpoint[] {
  const names = listFolder(dir).filter((name) => name.startsWith(COSIGNED_PREFIX));
  return names.slice(0, MAX_FILES).flatMap((name) => {
    try {
      return parseCheckpoint(readEntry(dir, name, MAX_CHECKPOINT_BYTES), name);
    } catch (error) {
      if (!(error instanceof LogReadError)) throw error;
      return [];
    }
  });
}

const rolledBack = (own: Checkpoint, witness: string, size: number): string =>
  `The log was rolled back: its checkpoint covers ${own.size} records, and the witness ${witness} has cosigned ${size}.`;
const rewritten = (witness: string, size: number): string =>
  `The log was rolled back and continued, or rewritten: its first ${size} records are not those that the witness ${witness} cosigned.`;

async function ask(dir: string, own: Checkpoint, url: URL, findings: Findings): Promise<Checkpoint[]> {
  const answer = await submit(url, own, own.size, (old) => rootsOf(dir, consistencyRanges(old, own.size), own.size));
  if (answer.kind === 'cosigned') {
    findings.note(`The witness ${url} has seen nothing that contradicts these ${own.size} records.`);
    return [answer.checkpoint];
  }
  if (answer.kind === 'ahead') findings.add('integrity.rollback', own.size, rolledBack(own, url.href, answer.size));
  else if (answer.kind === 'forked') findings.add('integrity.fork', null, rewritten(url.href, answer.size));
  else findings.add('integrity.witness', null, `The witness ${url} could not be asked: ${answer.why}.`);
  return [];
}

/** `own` is the log's checkpoint, which a trusted key has signed and its records bear out. */
export async function checkWitnesses(
  dir: string,
  own: Checkpoint,
  { urls, keys }: Witnesses,
  findings: Findings,
): Promise<void> {
  const cosigned = storedIn(dir);
  for (const url of urls) cosigned.push(...(await ask(dir, own, url, findings)));
  for (const key of keys) {
    const [latest] = cosigned
      .filter((each) => each.origin === own.origin && isCosignedBy(each, key))
      .sort((a, b) => b.size - a.size);
    const { size = 0, root } = latest ?? {};
    const rootThen = async (): Promise<unknown> =>
      size === own.size ? own.root : (await rootsOf(dir, [{ from: 0, to: size }], size))[0];
    if (size > own.size) findings.add('integrity.rollback', own.size, rolledBack(own, key.name, size));
    else if (latest && root !== (await rootThen())) findings.add('integrity.fork', null, rewritten(key.name, size));
    else if (size < own.size)
      findings.add(
        'integrity.witness',
        size,
        `The witness ${key.name} has cosigned ${size} of the ${own.size} records.`,
      );
    else findings.note(`The witness ${key.name} has cosigned all ${size} records.`);
  }
}
