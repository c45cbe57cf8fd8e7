import type { Command } from 'commander';
import { count } from '../../adapters/text.ts';
import type { AuditResult } from '../audit/audit.ts';
import type { PolicyAnswer } from '../audit/what-if.ts';
import { limitHeapGrowth } from './heap.ts';
import { jsonOption, repeated } from './options.ts';
import { EXIT, say, sayJson } from './output.ts';
import { addReadingOptions, type ReadingFlags, wantedReading } from './report-options.ts';

interface AuditFlags extends ReadingFlags {
  key?: string[];
  checkpoint?: string;
  witness?: string[];
  witnessKey?: string[];
  policy?: string;
  resimulate?: boolean;
}

function sayResult({ ok, records, findings, notes, checked, signedBy, resimulated }: AuditResult): void {
  const verdict = ok ? 'PASSED' : `FAILED with ${count(findings.length, 'finding')}`;
  say(`${verdict}: ${count(records, 'record')} checked for ${checked.join(', ')}.`);
  if (signedBy) say(`Checkpoint signed by ${signedBy}`);
  if (resimulated) {
    const { runs, effects, observations } = resimulated;
    const reproduced = `${count(effects, 'effect')} and ${count(observations, 'observation')}`;
    say(`The twin reproduced ${reproduced} in ${count(runs, 'run')}.`);
  }
  for (const { code, seq, message } of findings) say(`${code}${seq === null ? '' : ` at record ${seq}`}: ${message}`);
  for (const text of notes) say(`note: ${text}`);
}

function sayPolicy(file: string, { decisions, changed, changes }: PolicyAnswer): void {
  say();
  say(`Under ${file}, ${changed} of ${count(decisions, 'verdict')} would differ.`);
  for (const { seq, action, was, would, violations } of changes) {
    const why = violations.map(({ message }) => message).join('; ');
    say(`  #${seq} ${action ?? 'proposal'}: ${was} -> ${would}${why && `: ${why}`}`);
  }
  if (changed > changes.length) say(`  ${changed - changes.length} more are not listed.`);
}

async function audit(dir: string, flags: AuditFlags): Promise<void> {
  const { key: keys, checkpoint, integrityOnly, resimulate, json } = flags;
  const { auditLog } = await import('../audit/audit.ts');
  const policy =
    flags.policy === undefined ? undefined : (await import('../../adapters/files/site.ts')).loadPolicy(flags.policy);
  const wanted = await wantedReading(dir, flags);
  limitHeapGrowth(20);
  const result = await auditLog(dir, {
    keys,
    checkpoint,
    witnesses: flags.witness,
    witnessKeys: flags.witnessKey,
    integrityOnly,
    policy,
    resimulate,
    onRecord: wanted?.onRecord,
  });
  process.exitCode = result.ok ? EXIT.ok : EXIT.no;
  if (!json) sayResult(result);
  if (!json && flags.policy !== undefined && result.policy) sayPolicy(flags.policy, result.policy);
  const reading = await wanted?.show(result);
  if (json) sayJson({ ...result, ...reading });
}

export function registerAudit(program: Command): void {
  const command = program
    .command('audit')
    .description('Check a receipt log, offline and without changing it. Exits 1 on any finding.')
    .argument('<dir>', 'the log folder')
    .option('--key <verifier-key>', 'trust this key in place of the local ones; may be repeated', repeated)
    .option('--checkpoint <file>', 'a checkpoint kept elsewhere, which shows a rollback or a rewrite')
    .option('--witness <url>', 'ask this witness what it has seen of the log; may be repeated', repeated)
    .option('--witness-key <key>', 'require that this witness has cosigned the whole log; may be repeated', repeated)
    .option('--integrity-only', 'check only the chain, the checkpoint and the side files')
    .option('--policy <file>', 'also list the verdicts that this policy would have changed')
    .option('--resimulate', "also run a twin's log again from its seed, and compare");
  addReadingOptions(command).addOption(jsonOption()).action(audit);
}
