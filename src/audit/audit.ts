import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError } from '../../adapters/input-error.ts';
import type { Policy } from '../../safety/schema/policy.ts';
import { type Checkpoint, MAX_CHECKPOINT_BYTES, parseCheckpoint } from '../log/checkpoint.ts';
import { explained } from '../log/errors.ts';
import { type Finding, Findings } from '../log/findings.ts';
import { localVerifierKeys } from '../log/keyring.ts';
import { parseVerifierKey } from '../log/keys.ts';
import type { StoredRecord } from '../log/record.ts';
import { verifyLog } from '../log/verify.ts';
import type { PassFactory } from './pass.ts';
import type { Replay } from './replay.ts';
import type { Resimulation } from './resimulate.ts';
import { checkSeal, noteRecovery } from './seal.ts';
import type { PolicyAnswer } from './what-if.ts';

export type { Finding } from '../log/findings.ts';

export interface AuditOptions {
  /** The verifier keys to trust, in place of the local ones. A key that the log names is never trusted for that. */
  keys?: readonly string[];
  /** The path of a checkpoint that was kept outside the log. */
  checkpoint?: string;
  integrityOnly?: boolean;
  /** Also answers which verdicts this policy would have changed. */
  policy?: Policy;
  /** Also runs a twin's log again from its seed. */
  resimulate?: boolean;
  /** Run in place of `PASSES`. */
  passes?: readonly PassFactory[];
  /** How long the checks may take over one block of the log. */
  blockSeconds?: number;
}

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

async function readOutsideCheckpoint(path: string): Promise<Checkpoint> {
  try {
    // Read as a stream, so that a pipe will do and an endless one is cut off.
    return parseCheckpoint(await buffer(createReadStream(path, { end: MAX_CHECKPOINT_BYTES })), path);
  } catch (error) {
    throw explained(error, `Cannot read the checkpoint ${path}`);
  }
}

interface Checks {
  replay: Replay;
  families: string[];
  policy: PolicyAnswer | undefined;
}

/** Loaded on demand, so that checking integrity alone starts quickly. */
async function startChecks(dir: string, findings: Findings, options: AuditOptions): Promise<Checks> {
  const [{ PASSES }, { Replay }, { WhatIf }] = await Promise.all([
    import('./passes.ts'),
    import('./replay.ts'),
    import('./what-if.ts'),
  ]);
  const whatIf = options.policy && new WhatIf(options.policy);
  const passes = [...(options.passes ?? PASSES).map((start) => start({ dir, findings })), ...(whatIf ? [whatIf] : [])];
  return {
    replay: new Replay(passes, { dir, findings }, options.blockSeconds),
    families: [...new Set(passes.map(({ family }) => family))],
    policy: whatIf?.answer,
  };
}

async function resimulated(dir: string, findings: Findings, replay: Replay): Promise<Resimulation | undefined> {
  if (!replay.isWhole) {
    findings.note('The log was not simulated again, since not all of it could be read.');
    return undefined;
  }
  const { resimulate } = await import('./resimulate.ts');
  return resimulate(dir, replay.records, findings);
}

/** Audits a log folder without changing it. Throws InputError only if the folder or an option cannot be used. */
export async function auditLog(dir: string, options: AuditOptions = {}): Promise<AuditResult> {
  if (options.integrityOnly && (options.policy || options.resimulate)) {
    throw new InputError('--integrity-only reads no decisions, so it cannot go with --policy or --resimulate.');
  }
  const keys = options.keys?.map((key) => parseVerifierKey(key, 'The key given')) ?? (await localVerifierKeys());
  const outside = options.checkpoint === undefined ? undefined : await readOutsideCheckpoint(options.checkpoint);
  const findings = new Findings();
  const { replay, families = [], policy } = options.integrityOnly ? {} : await startChecks(dir, findings, options);
  const onRecord = (record: StoredRecord, bytes: number): void => {
    if (record.type === 'recovery') noteRecovery(record, findings);
    replay?.add(record, bytes);
  };
  const onBlock = (): void => replay?.flush();
  const log = await verifyLog(dir, findings, { keys, outside, onRecord, onBlock, skim: options.integrityOnly });
  checkSeal(dir, log, findings);
  replay?.finish();
  const again = options.resimulate && replay ? await resimulated(dir, findings, replay) : undefined;

  const records = log.scan.chain.tree.size;
  return {
    ok: !findings.any,
    records,
    findings: findings.list(),
    counts: findings.tally(),
    notes: [...anchorNotes(outside, records), ...findings.notes()],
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
