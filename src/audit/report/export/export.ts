import { printable } from '../../../../adapters/text.ts';
import type { Finding } from '../../../log/findings.ts';
import { makeReceipt } from '../../../log/receipt.ts';
import { auditLog } from '../../audit.ts';
import type { Filter } from '../filter.ts';
import { type Write, writeOutFile } from '../out-file.ts';
import { readLog } from '../reading.ts';
import { total } from '../text.ts';
import { csvExporter } from './csv.ts';
import type { Exporter } from './exporter.ts';
import { StockTaker } from './stock.ts';

export type Format = 'csv' | 'mcap' | 'stock';

export interface ExportOptions {
  /** A table or a recording of what the filter lets through, or the receipt of one record. */
  what: Format | { receipt: number };
  filter: Filter;
  keys?: readonly string[];
  /** A file, or a function that takes the bytes. */
  to: string | Write;
}

export interface ExportResult {
  /** Whether the log passed its integrity check. */
  ok: boolean;
  findings: Finding[];
  /** Absent for a receipt. */
  actions?: number;
  /** Only for the stock. */
  cartons?: number;
  caveats: string[];
}

async function exporterFor(format: Format, dir: string, write: Write, integrity: string): Promise<Exporter> {
  if (format === 'csv') return csvExporter(write, integrity);
  const { McapExporter } = await import('./mcap.ts');
  return McapExporter.start(dir, write, integrity);
}

const failure = (findings: readonly Finding[]): string =>
  `FAILED: ${[...new Set(findings.map(({ code }) => code))].join(' ')}`;

/** Checks the log's integrity, then exports. What comes of a damaged log says so itself. */
export async function exportLog(dir: string, { what, filter, keys, to }: ExportOptions): Promise<ExportResult> {
  const audit = await auditLog(dir, { keys, integrityOnly: true });
  const { ok, findings } = audit;
  const produce = async (write: Write): Promise<ExportResult> => {
    if (typeof what === 'object') {
      // The escapes that `printable` writes are JSON's own, so the receipt is unchanged.
      await write(`${printable(JSON.stringify(await makeReceipt(dir, what.receipt)))}\n`);
      return { ok, findings, caveats: [] };
    }
    if (what === 'stock') {
      const taker = new StockTaker();
      const read = await auditLog(dir, { keys, passes: [() => taker] });
      await write(taker.csv(read.ok ? 'ok' : failure(read.findings)));
      return { ok: read.ok, findings: read.findings, cartons: taker.count, caveats: [] };
    }
    const exporter = await exporterFor(what, dir, write, ok ? 'ok' : failure(findings));
    const { summary, caveats } = await readLog(dir, audit, {
      filter,
      visit: exporter.visit,
      drain: () => exporter.drain(),
    });
    return { ok, findings, actions: total(summary.actions), caveats: [...caveats, ...(await exporter.end(caveats))] };
  };
  return typeof to === 'string' ? writeOutFile(to, { path: dir, name: 'the log' }, produce) : produce(to);
}
