import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type Checkpoint, MAX_CHECKPOINT_BYTES, parseCheckpoint } from '../log/checkpoint.ts';
import { explained } from '../log/errors.ts';
import { type Finding, Findings } from '../log/findings.ts';
import { localVerifierKeys } from '../log/keyring.ts';
import { parseVerifierKey } from '../log/keys.ts';
import type { StoredRecord } from '../log/record.ts';
import { verifyLog } from '../log/verify.ts';
import { PASSES, type PassFactory, PassRunner } from './passes.ts';
import { checkSeal, noteRecovery } from './seal.ts';

export type { Finding } from '../log/findings.ts';

export interface AuditOptions {
  /** The verifier keys to trust, in place of the local ones. A key that the log names is never trusted for that. */
  keys?: readonly string[];
  /** The path of a checkpoint that was kept outside the log. */
  checkpoint?: string;
  integrityOnly?: boolean;
  /** Run in place of `PASSES`. */
  passes?: readonly PassFactory[];
}

export interface AuditResult {
  ok: boolean;
  records: number;
  findings: Finding[];
  /** What an auditor should know that is no fault. */
  notes: string[];
  /** The families of checks that ran. */
  checked: string[];
  /** The trusted key that signed the folder's checkpoint. */
  signedBy: string | null;
}

async function readOutsideCheckpoint(path: string): Promise<Checkpoint> {
  try {
    // Read as a stream, so that a pipe will do and an endless one is cut off.
    return parseCheckpoint(await buffer(createReadStream(path, { end: MAX_CHECKPOINT_BYTES })), path);
  } catch (error) {
    throw explained(error, `Cannot read the checkpoint ${path}`);
  }
}

/** Audits a log folder in one read-only pass. Throws InputError only if the folder or an option cannot be used. */
export async function auditLog(dir: string, options: AuditOptions = {}): Promise<AuditResult> {
  const keys = options.keys?.map((key) => parseVerifierKey(key, 'The key given')) ?? (await localVerifierKeys());
  const outside = options.checkpoint === undefined ? undefined : await readOutsideCheckpoint(options.checkpoint);
  const findings = new Findings();
  const passes = new PassRunner(options.integrityOnly ? [] : (options.passes ?? PASSES), { dir, findings });
  const onRecord = (record: StoredRecord): void => {
    if (record.type === 'recovery') noteRecovery(record, findings);
    passes.record(record);
  };
  const log = await verifyLog(dir, findings, { keys, outside, onRecord, skim: options.integrityOnly });
  checkSeal(dir, log, findings);
  await passes.finish();

  const records = log.scan.chain.tree.size;
  return {
    ok: !findings.any,
    records,
    findings: findings.list(),
    notes: [...anchorNotes(outside, records), ...findings.notes()],
    checked: ['integrity', ...passes.families],
    signedBy: log.signer?.text ?? null,
  };
}

function anchorNotes(outside: Checkpoint | undefined, records: number): string[] {
  const unseen = 'a rollback to an older signed state, or a rewrite by the key holder, would not show';
  if (!outside) return [`No outside checkpoint was given (--checkpoint), so ${unseen}.`];
  if (outside.size >= records) return [];
  return [`The outside checkpoint covers ${outside.size} of ${records} records. Past those, ${unseen}.`];
}
