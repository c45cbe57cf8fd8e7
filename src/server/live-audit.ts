import { execFile } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { entryArguments } from '../../adapters/package.ts';
import { parseCheckpoint } from '../log/checkpoint.ts';
import type { LogWriter } from '../log/writer.ts';
import { type AuditView, auditViewSchema } from './contract.ts';
import { Refused } from './refused.ts';
import type { Station } from './station.ts';

const MAX_OUTPUT_BYTES = 16 << 20;

/** An audit can fill two cores, and a stop must not queue for one. */
function giveWay(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_LOW);
  } catch {
    // Where that is not allowed, the audit still runs.
  }
}

type Result = Omit<AuditView, 'checkpoint'>;

const NOTHING_READ: Result = { ok: false, records: 0, findings: [], notes: [], checked: [], signedBy: null };

/** `pickbridge audit` in a process of its own, where it cannot hold up the monitor. */
function runAudit({ dir, verifierKey }: LogWriter, checkpoint: string, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const args = [...entryArguments('cli'), 'audit', dir, '--json', '--key', verifierKey, '--checkpoint', '-'];
    const { pid, stdin } = execFile(
      process.execPath,
      args,
      { maxBuffer: MAX_OUTPUT_BYTES, signal },
      (error, stdout, stderr) => {
        try {
          resolve(auditViewSchema.omit({ checkpoint: true }).parse(JSON.parse(stdout)));
        } catch {
          reject(new Refused('unavailable', `The audit did not finish: ${stderr.trim().slice(0, 500) || error?.name}`));
        }
      },
    );
    // A process that ends before it has read says why above.
    stdin?.on('error', () => {}).end(checkpoint);
    if (pid !== undefined) giveWay(pid);
  });
}

/** The folder is held against the checkpoint that this process remembers, not against the one that lies there. */
async function audit({ bridge, records, closing }: Station): Promise<AuditView> {
  const { log } = bridge.journal;
  // A fault becomes a finding below.
  await log.checkpoint().catch(() => {});
  const checkpoint = parseCheckpoint(Buffer.from(log.lastCheckpoint ?? ''), "The server's checkpoint");
  const result = await runAudit(log, checkpoint.text, closing.signal).catch(async (error: Error) => {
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

const running = new WeakMap<Station, Promise<AuditView>>();

/** Whoever asks while an audit runs shares its answer, so there is one process at most. */
export function auditRunningLog(station: Station): Promise<AuditView> {
  const result = running.get(station) ?? audit(station).finally(() => running.delete(station));
  running.set(station, result);
  return result;
}
