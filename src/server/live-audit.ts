import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants, setPriority } from 'node:os';
import { pathToFileURL } from 'node:url';
import { packagedFile } from '../../adapters/package.ts';
import { readCheckpoint } from '../log/checkpoint.ts';
import { type AuditView, auditViewSchema } from './contract.ts';
import { Refused } from './refused.ts';
import type { Station } from './station.ts';

const MOST_OUTPUT_BYTES = 16 << 20;

function cliArguments(): string[] {
  if (!import.meta.url.endsWith('.ts')) return [packagedFile('dist', 'cli.js')];
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  return ['--import', tsx, packagedFile('src', 'cli', 'main.ts')];
}

/** An audit can fill two cores, and a stop must not queue for one. */
function giveWay(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_LOW);
  } catch {
    // Where that is not allowed, the audit still runs.
  }
}

/** `pickbridge audit` in a process of its own, where it cannot hold up the monitor. */
function runAudit(dir: string, key: string, signal: AbortSignal): Promise<Omit<AuditView, 'checkpoint'>> {
  return new Promise((resolve, reject) => {
    const args = [...cliArguments(), 'audit', dir, '--json', '--key', key];
    const { pid } = execFile(
      process.execPath,
      args,
      { maxBuffer: MOST_OUTPUT_BYTES, signal },
      (error, stdout, stderr) => {
        try {
          resolve(auditViewSchema.omit({ checkpoint: true }).parse(JSON.parse(stdout)));
        } catch {
          reject(new Refused('unavailable', `The audit did not finish: ${stderr.trim().slice(0, 500) || error?.name}`));
        }
      },
    );
    if (pid !== undefined) giveWay(pid);
  });
}

async function audit({ bridge, records, closing }: Station): Promise<AuditView> {
  const { dir, verifierKey } = bridge.inside.journal.log;
  const checkpoint = readCheckpoint(dir);
  const result = await runAudit(dir, verifierKey, closing.signal);
  // The robot works on meanwhile. A tail that this very process has written since the checkpoint is no finding.
  const isOwnTail = ({ code, seq }: AuditView['findings'][number]): boolean =>
    (code === 'integrity.unsigned' || code === 'integrity.torn') &&
    seq !== null &&
    seq >= checkpoint.size &&
    (code === 'integrity.torn' ? result.records <= records.head : result.records <= records.head + 1);
  const findings = result.findings.filter((finding) => !isOwnTail(finding));
  const tail = findings.length < result.findings.length ? ['Records written during the audit are not signed yet.'] : [];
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
