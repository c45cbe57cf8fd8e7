import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { count } from '../../adapters/text.ts';
import type { ExportOptions, Format } from '../audit/report/export/export.ts';
import type { Filter } from '../audit/report/filter.ts';
import { jsonOption, repeated } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';
import { addFilterOptions, filterOf, recordNumber } from './report-options.ts';

interface ExportFlags extends Filter {
  out?: string;
  format?: Format | 'parquet';
  receipt?: number;
  key?: string[];
  json?: boolean;
}

const MAX_FINDINGS_SHOWN = 5;

const keyOption = (): Option =>
  new Option('--key <verifier-key>', 'trust this key in place of the local ones; may be repeated').argParser(repeated);

/** Waits for a slow reader, so that a large export is never held in memory. */
function toStandardOutput(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(data, () => resolve()));
}

function whatToExport({ out, receipt, json }: ExportFlags, format?: Format): ExportOptions['what'] {
  if (out === undefined && json) throw new InputError('With --json, name the file to write with --out.');
  if (receipt !== undefined) return { receipt };
  const what = format ?? (extname(out ?? '').toLowerCase() === '.mcap' ? 'mcap' : 'csv');
  if (what === 'mcap' && out === undefined && process.stdout.isTTY)
    throw new InputError('MCAP is binary. Name a file with --out.');
  return what;
}

async function exportTables(dirs: string[], flags: ExportFlags): Promise<void> {
  const { out, key: keys, json } = flags;
  if (out === undefined) throw new InputError('Name a folder for the tables with --out.');
  if (Object.keys(filterOf(flags)).length > 0)
    throw new InputError('The tables hold whole logs. Leave the filters out.');
  const logs = await (await import('../audit/report/export/parquet.ts')).exportTables(dirs, out, keys);
  const ok = logs.every(({ status }) => status !== 'refused');
  process.exitCode = ok ? EXIT.ok : EXIT.no;
  if (json) return sayJson({ ok, folder: out, logs });
  for (const { dir, status, findings, caveats } of logs) {
    say(`${dir}: ${status === 'refused' ? 'NOT EXPORTED, since it failed its integrity check' : status}`);
    for (const { code, message } of findings.slice(0, MAX_FINDINGS_SHOWN)) say(`  ${code}: ${message}`);
    for (const caveat of caveats) note(`warning: ${caveat}`);
  }
}

async function exportLog(dirs: [string, ...string[]], flags: ExportFlags): Promise<void> {
  const { out, format, key: keys, json } = flags;
  if (format === 'parquet') return exportTables(dirs, flags);
  if (dirs.length > 1) throw new InputError('Only --format parquet takes several logs.');
  const [dir] = dirs;
  const what = whatToExport(flags, format);
  if (what === 'stock' && Object.values(filterOf(flags)).some((value) => value !== undefined))
    throw new InputError('The stock is exported whole, as it is at the end of the log. Leave the filters out.');
  const exporting = await import('../audit/report/export/export.ts');
  const result = await exporting.exportLog(dir, { what, filter: filterOf(flags), keys, to: out ?? toStandardOutput });
  process.exitCode = result.ok ? EXIT.ok : EXIT.no;
  if (json) return sayJson({ ...result, file: out });
  for (const { code, message } of result.findings.slice(0, MAX_FINDINGS_SHOWN)) note(`warning: ${code}: ${message}`);
  for (const caveat of result.caveats) note(`warning: ${caveat}`);
  const { actions, cartons } = result;
  const rows = cartons === undefined ? count(actions ?? 0, 'action') : count(cartons, 'carton');
  const content = flags.receipt === undefined ? rows : `the receipt of record ${flags.receipt}`;
  if (out !== undefined)
    say(`Wrote ${content} to ${out}${result.ok ? '' : ', from a log that FAILED its integrity check'}.`);
}

async function verify(file: string, { key, json }: Pick<ExportFlags, 'key' | 'json'>): Promise<void> {
  const { verifyReceiptFile } = await import('../audit/report/export/verify.ts');
  const result = await verifyReceiptFile(file, key);
  process.exitCode = result.ok ? EXIT.ok : EXIT.no;
  if (json) return sayJson(result);
  if (!result.ok) return say(`NOT VERIFIED: ${result.reason.replace(/\s*\n\s*/g, ' ')}`);
  say(`VERIFIED: this is record ${result.record.seq} of the ${result.records} in ${result.log}.`);
  say(`Signed by ${result.signedBy}`);
  say(JSON.stringify(result.record));
  say('That shows what was logged. Whether it was right takes an audit of the whole log.');
}

export function registerExport(program: Command): void {
  const command = program
    .command('export')
    .description(
      'Write a log as CSV, MCAP or Parquet tables, or one record as a receipt. Exits 1 if the log is damaged.',
    )
    .argument('<dir...>', 'the log folder; for Parquet, any number')
    .option('-o, --out <file>', 'the file to write, or the folder for Parquet (default: standard output)')
    .addOption(
      new Option(
        '--format <name>',
        'stock lists the cartons as they are now believed (default: mcap if the file ends in .mcap, else csv)',
      ).choices(['csv', 'mcap', 'parquet', 'stock']),
    )
    .addOption(
      new Option('--receipt <seq>', 'write this record with the proof that the signed log holds it')
        .argParser(recordNumber)
        .conflicts(['format', 'carton', 'operator', 'robot', 'since', 'until']),
    );
  addFilterOptions(command).addOption(keyOption()).addOption(jsonOption()).action(exportLog);
}

export function registerVerify(program: Command): void {
  program
    .command('verify')
    .description('Check one receipt from "export --receipt", without its log. Exits 1 unless it holds.')
    .argument('<file>', 'the receipt')
    .addOption(keyOption())
    .addOption(jsonOption())
    .action(verify);
}
