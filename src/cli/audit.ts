import type { Command } from 'commander';
import type { AuditResult } from '../audit/audit.ts';
import { EXIT, say, sayJson } from './output.ts';

interface AuditFlags {
  key?: string[];
  checkpoint?: string;
  integrityOnly?: boolean;
  json?: boolean;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function sayResult({ ok, records, findings, notes, checked, signedBy }: AuditResult): void {
  const verdict = ok ? 'PASSED' : `FAILED with ${counted(findings.length, 'finding')}`;
  say(`${verdict}: ${counted(records, 'record')} checked for ${checked.join(', ')}.`);
  if (signedBy) say(`Checkpoint signed by ${signedBy}`);
  for (const { code, seq, message } of findings) say(`${code}${seq === null ? '' : ` at record ${seq}`}: ${message}`);
  for (const text of notes) say(`note: ${text}`);
}

export function registerAudit(program: Command): void {
  program
    .command('audit')
    .description('Check a receipt log, offline and without changing it. Exits 1 on any finding.')
    .argument('<dir>', 'the log folder')
    .option(
      '--key <verifier-key>',
      'trust this key in place of the local ones; may be repeated',
      (key: string, earlier: string[] = []) => [...earlier, key],
    )
    .option('--checkpoint <file>', 'a checkpoint kept elsewhere, which shows a rollback or a rewrite')
    .option('--integrity-only', 'check only the chain, the checkpoint and the side files')
    .option('--json', 'print one JSON document')
    .action(async (dir: string, { key, checkpoint, integrityOnly, json }: AuditFlags) => {
      const { auditLog } = await import('../audit/audit.ts');
      const result = await auditLog(dir, { keys: key, checkpoint, integrityOnly });
      if (json) sayJson(result);
      else sayResult(result);
      process.exitCode = result.ok ? EXIT.ok : EXIT.no;
    });
}
