import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { fileWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import { InputError } from '../../../../adapters/input-error.ts';
import { messageOf } from '../../../log/errors.ts';
import { type ColumnType, type Row, TABLES, type TableName } from './tables.ts';

const GROUP_ROWS = 20_000;

const pathOf = (folder: string, table: TableName): string => join(folder, `${table}.parquet`);

function cellOf(type: ColumnType, value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (type === 'INT64') return BigInt(value as number);
  if (type !== 'TIMESTAMP') return value;
  const time = new Date(value as string);
  return Number.isNaN(time.getTime()) ? null : time;
}

/** The rows that an earlier export left in the folder, a group at a time. */
export async function* earlierRows(folder: string, table: TableName): AsyncGenerator<Row> {
  const path = pathOf(folder, table);
  if (!existsSync(path)) return;
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    const columns = metadata.schema.slice(1).map(({ name }) => name);
    if (String(columns) !== String(Object.keys(TABLES[table]))) throw new Error('it has other columns');
    let rowStart = 0;
    for (const { num_rows: rows } of metadata.row_groups) {
      yield* await parquetReadObjects({ file, metadata, rowStart, rowEnd: rowStart + Number(rows) });
      rowStart += Number(rows);
    }
  } catch (error) {
    throw new InputError(`${path} cannot be added to: ${messageOf(error)}. Export to a new folder.`);
  }
}

export const hasTable = (folder: string, table: TableName): boolean => existsSync(pathOf(folder, table));

/** The next version of one table. It takes the place of the last only when it is whole. */
export class TableDraft {
  readonly #columns: [string, ColumnType][];
  readonly #path: string;
  readonly #draft: string;
  readonly #writer: ParquetWriter;
  #rows: Row[] = [];

  constructor(folder: string, table: TableName) {
    this.#columns = Object.entries(TABLES[table]);
    this.#path = pathOf(folder, table);
    this.#draft = join(folder, `.${table}.draft`);
    const columnData = this.#columns.map(([name, type]) => ({ name, type, data: [], nullable: true }));
    this.#writer = new ParquetWriter({ writer: fileWriter(this.#draft), schema: schemaFromColumnData({ columnData }) });
  }

  add(row: Row): void {
    if (this.#rows.push(row) === GROUP_ROWS) this.#flush();
  }

  finish(): void {
    this.#flush();
    void this.#writer.finish();
    renameSync(this.#draft, this.#path);
  }

  discard(): void {
    rmSync(this.#draft, { force: true });
  }

  #flush(): void {
    const rows = this.#rows.splice(0);
    const columnData = this.#columns.map(([name, type]) => ({
      name,
      data: rows.map((row) => cellOf(type, row[name])),
    }));
    void this.#writer.write({ columnData, rowGroupSize: GROUP_ROWS });
  }
}
