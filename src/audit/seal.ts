import { z } from 'zod';
import { type Findings, recordRange } from '../log/findings.ts';
import type { StoredRecord } from '../log/record.ts';
import type { Snapshot } from '../log/snapshot.ts';
import { isOfLog, type VerifiedLog } from '../log/verify.ts';

// What crashes leave in a log: findings until a restart has signed for them, and notes from then on.

const recoverySchema = z.object({
  unsigned: z.tuple([z.number(), z.number()]).optional(),
  checkpointMissing: z.boolean().optional(),
  torn: z.object({ bytes: z.number(), file: z.string() }).optional(),
});

export function noteRecovery(record: StoredRecord, findings: Findings): void {
  const { unsigned, checkpointMissing, torn } = recoverySchema.safeParse(record).data ?? {};
  const sentences = [`Record ${record.seq} is a recovery: the log was not sealed when its run began.`];
  if (checkpointMissing) sentences.push('The checkpoint was missing: deleted, or lost before the first was written.');
  if (unsigned) {
    sentences.push(`The restart signed ${recordRange(...unsigned)} as found; a change before then would not show.`);
  }
  if (torn) sentences.push(`A torn line of ${torn.bytes} bytes is kept in ${torn.file}.`);
  findings.note(sentences.join(' '));
}

export function checkSeal(dir: string, log: VerifiedLog, findings: Findings): void {
  const { scan, checkpoint, checkpointMissing, signer } = log;
  const { nextSeq, tree } = scan.chain;
  if (tree.size === 0) findings.add('integrity.empty', null, `${dir} holds no records.`);
  else if (checkpointMissing)
    findings.add('integrity.checkpoint', null, 'There is no checkpoint, so nothing is signed.');

  const cause = 'A writer is at work, or it crashed and has not been restarted, or something was added.';
  if (checkpoint && signer && nextSeq > checkpoint.size) {
    const range = recordRange(checkpoint.size, nextSeq - 1);
    findings.add('integrity.unsigned', checkpoint.size, `No checkpoint covers ${range}. ${cause}`);
  }
  if (scan.torn.length > 0) {
    findings.add('integrity.torn', nextSeq, `The log ends in ${scan.torn.length} bytes without a newline.`);
  }
  if (!findings.anyOf('integrity') && scan.lastType !== 'close') {
    findings.note(
      'The log is signed to its end, but its last run has no close record. The run is still going, or it was ' +
        'killed, or the log was cut back to an earlier checkpoint.',
    );
  }
}

/** `found` is as `readSnapshot` gives it. In a log that is damaged or not trusted itself, this would say nothing new. */
export function checkSnapshotSeal(found: Snapshot | string | undefined, log: VerifiedLog, findings: Findings): void {
  if (found === undefined || !log.signer || log.scan.chain.broken) return;
  if (typeof found !== 'string' && isOfLog(found.head, log.scan)) return;
  const flaw = typeof found === 'string' ? found : `The snapshot is of another log, ${found.head.origin}.`;
  findings.add('integrity.snapshot', null, `${flaw} A restart passes it over and replaces it.`);
}
