import { createReadStream } from 'node:fs';
import { InputError } from '../../adapters/input-error.ts';
import { type Checkpoint, MAX_CHECKPOINT_BYTES, parseCheckpoint } from '../log/checkpoint.ts';
import { explained } from '../log/errors.ts';
import { type Finding, Findings } from '../log/findings.ts';
import { localVerifierKeys } from '../log/keyring.ts';
import { COSIGNATURE, parseVerifierKey } from '../log/keys.ts';
import type { StoredRecord } from '../log/record.ts';
import { readSnapshot } from '../log/snapshot.ts';
import { type VerifiedLog, type VerifyOptions, verifyLog } from '../log/verify.ts';
import { parseWitnessUrl } from '../log/witness.ts';
import type { Checks } from './checks.ts';
import type { AuditOptions } from './options.ts';
import type { Line, Replay } from './replay.ts';
import type { Resimulation } from './resimulate.ts';
import { checkSeal, checkSnapshotSeal, noteRecovery } from './seal.ts';
import type { PolicyAnswer } from './what-if.ts';
import { checkWitnesses } from './witnesses.ts';

export type { Finding } from '../log/findings.ts';

export interface AuditResult {
  ok: boolean;
  records: number;
  findings: Finding[];
  /** The number of findings of each code, with those beyond the 100 that are listed. */
  counts: Record<string, number>;
  /** What an auditor should know that is no fault. */
  notes: string[];
  /** The families of checks that ran. */
  checked: string[];
  /** The trusted key that signed the folder's checkpoint. */
  signedBy: string | null;
  policy?: PolicyAnswer;
  resimulated?: Resimulation;
}

async function readOutsideCheckpoint(path: string | Buffer): Promise<Checkpoint> {
  if (typeof path !== 'string') return parseCheckpoint(path, 'The checkpoint given');
  try {
    // Read as a stream, so that a pipe will do and an endless one is cut off.
    const source = path === '-' ? process.stdin : createReadStream(path);
    let bytes = Buffer.alloc(0);
    for await (const chunk of source) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_CHECKPOINT_BYTES) break;
    }
    return parseCheckpoint(bytes, path === '-' ? 'Standard input' : path);
  } catch (error) {
    throw explained(error, `Cannot read the checkpoint ${path}`);
  }
}

async function scanLog(
  dir: string,
  findings: Findings,
  trusted: Pick<VerifyOptions, 'keys' | 'outside' | 'snapshot'>,
  checks: Checks | undefined,
): Promise<VerifiedLog> {
  const lines: Line[] = [];
  const onRecord = (record: StoredRecord, bytes: number): void => {
    if (record.type === 'recovery') noteRecovery(record, findings);
    if (checks) lines.push({ stored: record, bytes });
  };
  try {
    const log = await verifyLog(dir, findings, {
      ...trusted,
      skim: !checks,
      beforeBlock: (block) => checks?.share(block),
      onRecord,
      onBlock: () => checks?.replay.take(lines.splice(0)),
    });
    checkSeal(dir, log, findings);
    await checks?.finish(log);
    return log;
  } finally {
    await checks?.close();
  }
}

async function resimulated(
  dir: string,
  findings: Findings,
  replay: Replay,
  seconds?: number,
): Promise<Resimulation | undefined> {
  if (!replay.isWhole) {
    findings.note('The log was not simulated again, since not all of it could be read.');
    return undefined;
  }
  const { resimulate } = await import('./resimulate.ts');
  return resimulate(dir, replay.records, findings, seconds);
}

/** Audits a log folder without changing it. Throws InputError only if the folder or an option cannot be used. */
export async function auditLog(dir: string, options: AuditOptions = {}): Promise<AuditResult> {
  if (options.integrityOnly && (options.policy || options.resimulate)) {
    throw new InputError('--integrity-only reads no decisions, so it cannot go with --policy or --resimulate.');
  }
  const keys = options.keys?.map((key) => parseVerifierKey(key, 'The key given')) ?? (await localVerifierKeys());
  const outside = options.checkpoint === undefined ? undefined : await readOutsideCheckpoint(options.checkpoint);
  const witnesses = {
    urls: options.witnesses?.map(parseWitnessUrl) ?? [],
    keys: options.witnessKeys?.map((key) => parseVerifierKey(key, "The witness's key", COSIGNATURE)) ?? [],
  };
  const findings = new Findings();
  const found = readSnapshot(dir, keys);
  const snapshot = typeof found === 'string' ? undefined : found;
  // Loaded on demand, so that checking integrity alone starts quickly.
  const checks = options.integrityOnly
    ? undefined
    : new (await import('./checks.ts')).Checks(dir, findings, options, snapshot);
  const log = await scanLog(dir, findings, { keys, outside, snapshot: snapshot?.head }, checks);
  checkSnapshotSeal(found, log, findings);
  const { checkpoint: own, signer, scan } = log;
  // A log that does not fit its own checkpoint has failed already, and must not be offered to a witness.
  if (witnesses.urls.length + witnesses.keys.length > 0 && own && signer && scan.roots.get(own.size) === own.root)
    await checkWitnesses(dir, own, witnesses, findings);
  const { replay, families = [], policy } = checks ?? {};
  const again =
    options.resimulate && replay ? await resimulated(dir, findings, replay, options.blockSeconds) : undefined;

  const records = log.scan.chain.tree.size;
  return {
    ok: !findings.any,
    records,
    findings: findings.list(),
    counts: findings.tally(),
    notes: [...(witnesses.urls.length > 0 ? [] : anchorNotes(outside, records)), ...findings.notes()],
    checked: ['integrity', ...families],
    signedBy: log.signer?.text ?? null,
    ...(policy && { policy }),
    ...(again && { resimulated: again }),
  };
}

function anchorNotes(outside: Checkpoint | undefined, records: number): string[] {
  const unseen = 'a rollback to an older signed state, or a rewrite by the key holder, would not show';
  if (!outside) return [`No outside checkpoint was given (--checkpoint), so ${unseen}.`];
  if (outside.size >= records) return [];
  return [`The outside checkpoint covers ${outside.size} of ${records} records. Past those, ${unseen}.`];
}
