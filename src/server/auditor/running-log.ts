import { parseCheckpoint } from '../../log/checkpoint.ts';
import { type AuditView, auditViewSchema } from '../contract.ts';
import type { Hub } from '../hub.ts';

const resultSchema = auditViewSchema.omit({ checkpoint: true });

type Result = Omit<AuditView, 'checkpoint'>;

const NOTHING_READ: Result = { ok: false, records: 0, findings: [], notes: [], checked: [], signedBy: null };

/** The folder is held against the checkpoint that this process remembers, not against the one that lies there. */
async function audit({ journal: { log }, records, auditor }: Hub): Promise<AuditView> {
  // A fault becomes a finding below.
  await log.checkpoint().catch(() => {});
  const checkpoint = parseCheckpoint(Buffer.from(log.lastCheckpoint ?? ''), "The server's checkpoint");
  const audited = auditor.audit({ dir: log.dir, key: log.verifierKey, checkpoint: checkpoint.text });
  const result = await audited.then(resultSchema.parse, async (error: Error) => {
    await log.check();
    if (!log.fault) throw error;
    return { ...NOTHING_READ, notes: [error.message] };
  });
  await log.check();
  // The robot works on meanwhile. A tail that this very process has written since the checkpoint is no finding.
  const isOwnTail = ({ code, seq }: AuditView['findings'][number]): boolean =>
    !log.fault &&
    (code === 'integrity.unsigned' || code === 'integrity.torn') &&
    seq !== null &&
    seq >= checkpoint.size &&
    (code === 'integrity.torn' ? result.records <= records.head : result.records <= records.head + 1);
  const findings = result.findings.filter((finding) => !isOwnTail(finding));
  const tail = findings.length < result.findings.length ? ['Records written during the audit are not signed yet.'] : [];
  if (log.fault) findings.unshift({ code: 'integrity.live', seq: null, message: log.fault.message });
  return {
    ...result,
    ok: findings.length === 0,
    findings,
    notes: [...result.notes, ...tail],
    checkpoint: checkpoint.text,
  };
}

const running = new WeakMap<Hub, Promise<AuditView>>();

/** Whoever asks while an audit runs shares its answer. */
export function auditRunningLog(hub: Hub): Promise<AuditView> {
  const result = running.get(hub) ?? audit(hub).finally(() => running.delete(hub));
  running.set(hub, result);
  return result;
}
