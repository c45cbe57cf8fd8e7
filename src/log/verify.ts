import { type Checkpoint, checkSignature, originOf, readCheckpoint, type TreeHead } from './checkpoint.ts';
import { LogReadError } from './errors.ts';
import { type Findings, recordRange } from './findings.ts';
import { SNAPSHOT_FILE } from './folder.ts';
import { TRUSTED_FILE } from './keyring.ts';
import type { VerifierKey } from './keys.ts';
import { Scan, type ScanOptions } from './scan.ts';

export interface VerifyOptions extends ScanOptions {
  keys: readonly VerifierKey[];
  /** A checkpoint of this log that was kept elsewhere. */
  outside?: Checkpoint;
  /** The head of the folder's snapshot, if a trusted key signed that. It must have been read before the checkpoint. */
  snapshot?: TreeHead;
}

export interface VerifiedLog {
  scan: Scan;
  /** The folder's checkpoint, if it could be parsed. */
  checkpoint?: Checkpoint;
  checkpointMissing: boolean;
  /** The trusted key that signed it, if one did. */
  signer?: VerifierKey;
}

/**
 * Reports all that no crash can explain, for the writer and the audit alike. What a crash can leave (no records, no
 * checkpoint, an unsigned tail, a torn line) is in the result, for the one to recover and the other to report.
 */
export async function verifyLog(dir: string, findings: Findings, options: VerifyOptions): Promise<VerifiedLog> {
  const { keys, outside, snapshot } = options;
  // Read first: a live writer's checkpoint then never covers more than the segments hold.
  const { checkpoint, checkpointMissing } = loadCheckpoint(dir, findings);
  const scan = new Scan(dir, findings, options);
  await scan.run(
    [checkpoint, outside, snapshot].flatMap((head) => head?.size ?? []),
    snapshot?.size,
  );
  scan.chain.finish(checkpoint?.root);

  const signer = checkpoint && signerOf(checkpoint, keys, findings, 'The checkpoint');
  if (checkpoint) compareOwn(scan, checkpoint, signer !== undefined, findings);
  if (outside && signerOf(outside, keys, findings, 'The outside checkpoint')) {
    compareOutside(scan, outside, checkpoint, findings);
  }
  if (snapshot && isOfLog(snapshot, scan)) compareSnapshot(scan, snapshot, findings);
  return { scan, checkpoint, checkpointMissing, signer };
}

function loadCheckpoint(dir: string, findings: Findings): Pick<VerifiedLog, 'checkpoint' | 'checkpointMissing'> {
  try {
    return { checkpoint: readCheckpoint(dir), checkpointMissing: false };
  } catch (error) {
    if (!(error instanceof LogReadError)) throw error;
    if (error.kind === 'corrupt') findings.add('integrity.checkpoint', null, error.message);
    return { checkpointMissing: error.kind === 'incomplete' };
  }
}

function signerOf(
  checkpoint: Checkpoint,
  keys: readonly VerifierKey[],
  findings: Findings,
  subject: string,
): VerifierKey | undefined {
  const check = checkSignature(checkpoint, keys);
  if (check.ok) return check.key;
  const advice =
    check.fault === 'key'
      ? ` Get the verifier key from the log's owner, then audit with --key or list it in ${TRUSTED_FILE}.`
      : '';
  findings.add(`integrity.${check.fault}`, null, `${subject} ${check.reason}.${advice}`);
  return undefined;
}

function compareOwn({ chain, roots }: Scan, { size, root }: Checkpoint, trusted: boolean, findings: Findings): void {
  // A head that no trusted key vouches for is already a finding, and is no ground for accusing a record.
  if (!trusted) return;
  if (chain.nextSeq < size && chain.tree.size < size) {
    const lost = recordRange(chain.nextSeq, size - 1);
    findings.add('integrity.truncated', chain.nextSeq, `The log is cut short: it lacks the signed ${lost}.`);
  } else if (roots.get(size) !== root && !chain.broken) {
    // No later record vouches for the last one, so an edit there leaves the chain whole.
    const atEnd = size === chain.tree.size && size > 0;
    const suspects = `${atEnd ? `record ${size - 1} was edited, or ` : ''}the chain was rebuilt after an earlier change`;
    findings.add('integrity.root', atEnd ? size - 1 : null, `The records are not those that were signed: ${suspects}.`);
  }
}

function compareOutside(scan: Scan, outside: Checkpoint, own: Checkpoint | undefined, findings: Findings): void {
  const records = scan.chain.tree.size;
  if (scan.roots.get(outside.size) === outside.root) return;
  if (own && own.origin !== outside.origin) {
    const message = `The outside checkpoint is of the log ${outside.origin}, and this is ${own.origin}: the wrong file was given, or the whole log was replaced.`;
    findings.add('integrity.origin', null, message);
  } else if (records < outside.size) {
    const message = `The log was rolled back: it has ${records} records, and the outside checkpoint covers ${outside.size}.`;
    findings.add('integrity.rollback', records, message);
  } else {
    const message = `History was rewritten: the first ${outside.size} records are not those of the outside checkpoint.`;
    findings.add('integrity.fork', null, message);
  }
}

export function isOfLog({ origin }: TreeHead, { firstLeaf }: Scan): boolean {
  return firstLeaf !== undefined && origin === originOf(firstLeaf);
}

/** A snapshot is signed only over durable records, so a log without them has lost them, and perhaps a stop. */
function compareSnapshot({ chain, roots }: Scan, { size, root }: TreeHead, findings: Findings): void {
  if (roots.get(size) === root || findings.anyOf('integrity')) return;
  const advice = `To go on with the log as it is, remove ${SNAPSHOT_FILE}.`;
  if (chain.tree.size < size) {
    const message = `The log was rolled back: it has ${chain.tree.size} records, and its snapshot covers ${size}.`;
    findings.add('integrity.rollback', chain.tree.size, `${message} ${advice}`);
  } else {
    const message = `History was rewritten: the first ${size} records are not those of the snapshot.`;
    findings.add('integrity.fork', null, `${message} ${advice}`);
  }
}
