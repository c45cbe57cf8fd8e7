import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../../../adapters/input-error.ts';
import { type Checkpoint, readCheckpoint } from '../../../log/checkpoint.ts';
import { explained } from '../../../log/errors.ts';
import type { Finding } from '../../../log/findings.ts';
import { listSegments } from '../../../log/folder.ts';
import { lockFolder } from '../../../log/lock.ts';
import { auditLog } from '../../audit.ts';
import type { Entry } from '../entries.ts';
import { readLog } from '../reading.ts';
import { earlierRows, hasTable, TableDraft } from './table-file.ts';
import { rowsOf, TABLES, type TableName } from './tables.ts';

export interface ExportedLog {
  dir: string;
  /** Of a log that is `refused`, the folder keeps what it had. */
  status: 'added' | 'updated' | 'unchanged' | 'refused';
  findings: Finding[];
  caveats: string[];
}

type Checked = ExportedLog & { checkpoint?: Checkpoint };

const NAMES = Object.keys(TABLES) as TableName[];
/** A log that is being written has such a tail. Only what is signed is exported. */
const OF_THE_TAIL = ['integrity.unsigned', 'integrity.torn'];

/** Holds a log against the checkpoint of its last export, so that a rollback or a rewrite cannot replace its rows. */
async function check(dir: string, known: Map<unknown, string>, keys?: readonly string[]): Promise<Checked> {
  const refused = (findings: Finding[]): Checked => ({ dir, status: 'refused', findings, caveats: [] });
  let checkpoint: Checkpoint;
  try {
    checkpoint = readCheckpoint(dir);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return refused([{ code: 'integrity.checkpoint', seq: null, message: error.message }]);
  }
  const before = known.get(checkpoint.origin);
  const audit = await auditLog(dir, {
    keys,
    integrityOnly: true,
    checkpoint: before ? Buffer.from(before) : undefined,
  });
  const findings = audit.findings.filter(({ code }) => !OF_THE_TAIL.includes(code));
  if (findings.length > 0) return refused(findings);
  known.set(checkpoint.origin, checkpoint.text);
  const status = before === undefined ? 'added' : before === checkpoint.text ? 'unchanged' : 'updated';
  return { dir, status, findings, caveats: [], checkpoint };
}

/** `fresh` has the logs to read, by their origins. The rows of all others are copied. */
async function rewrite(folder: string, fresh: Map<unknown, Checked>): Promise<void> {
  const drafts = new Map(NAMES.map((name) => [name, new TableDraft(folder, name)]));
  try {
    for (const [name, draft] of drafts)
      for await (const row of earlierRows(folder, name)) if (!fresh.has(row.log)) draft.add(row);
    for (const [log, each] of fresh) {
      const { size: records, text: checkpoint } = each.checkpoint as Checkpoint;
      const visit = (entry: Entry): void => {
        for (const [table, row] of rowsOf(entry)) drafts.get(table)?.add({ log, ...row });
      };
      each.caveats = (await readLog(each.dir, { records, findings: [] }, { filter: {}, visit })).caveats;
      drafts.get('logs')?.add({ log, folder: resolve(each.dir), records, checkpoint });
    }
    for (const draft of drafts.values()) draft.finish();
  } finally {
    for (const draft of drafts.values()) draft.discard();
  }
}

/** Adds logs to the Parquet tables of a folder. It reads only those that are new there, or have grown. */
export async function exportTables(
  dirs: readonly string[],
  folder: string,
  keys?: readonly string[],
): Promise<ExportedLog[]> {
  let unlock: (() => void) | undefined;
  try {
    mkdirSync(folder, { recursive: true });
    if (listSegments(folder).length > 0)
      throw new InputError(`${folder} holds a log. Choose another folder for the tables.`);
    unlock = await lockFolder(folder);
    const known = new Map<unknown, string>();
    for await (const { log, checkpoint } of earlierRows(folder, 'logs')) known.set(log, String(checkpoint));
    const lost = known.size > 0 && NAMES.find((name) => !hasTable(folder, name));
    if (lost) throw new InputError(`${folder} has lost ${lost}.parquet. Export to a new folder.`);
    const checked: Checked[] = [];
    for (const dir of dirs) checked.push(await check(dir, known, keys));
    const fresh = checked.filter(({ status }) => status === 'added' || status === 'updated');
    if (fresh.length > 0) await rewrite(folder, new Map(fresh.map((each) => [each.checkpoint?.origin, each])));
    return checked.map(({ checkpoint: _checkpoint, ...each }) => each);
  } catch (error) {
    throw explained(error, `Cannot export to ${folder}`);
  } finally {
    unlock?.();
  }
}
