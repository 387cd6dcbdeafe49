// A list as a file that a Norwegian Excel opens as it is: UTF-8 with a BOM, semicolons, and times that it
// takes for times.

import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import Papa from 'papaparse';
import { OSLO_TIME_ZONE } from '../domain/dates';
import { errorLogFields } from '../runtime/failure';
import type { Database, Sql } from '../store/database';
import { log } from '../telemetry/log';
import { HttpProblemError } from './problem';

/** Each download holds one of the pool's connections, which the flows need too. */
const MAX_DOWNLOADS = 2;
/** A reader who takes nothing for this long loses the download. */
const STALL_MS = 30_000;

/** Papa's own pattern for a formula misses a cell of several lines. */
const FORMAT = { delimiter: ';', escapeFormulae: /^[=+\-@\t\r]/ };

/** Such as `2026-03-02 09:15:00`. */
const OSLO_TIME = new Intl.DateTimeFormat('sv-SE', {
  timeZone: OSLO_TIME_ZONE,
  dateStyle: 'short',
  timeStyle: 'medium',
});

const cellOf = (value: unknown): unknown => (value instanceof Date ? OSLO_TIME.format(value) : value);

const linesOf = (rows: unknown[][]): string => `${Papa.unparse(rows, FORMAT)}\r\n`;

export interface CsvDownload<Row> {
  name: string;
  columns: (keyof Row)[];
  /** Begins the query, and gives its rows a batch at a time. */
  open(transaction: Sql): Promise<AsyncIterable<Row[]>>;
}

let downloads = 0;

/**
 * Reads rows no faster than the caller downloads them. A failure cuts the connection, so that half a file does
 * not look whole.
 */
export async function sendCsvResponse<Row>(
  db: Database,
  response: Response,
  file: CsvDownload<Row>,
): Promise<void> {
  async function* text(batches: AsyncIterable<Row[]>): AsyncIterable<string> {
    yield Papa.BYTE_ORDER_MARK + linesOf([file.columns]);
    for await (const rows of batches)
      yield linesOf(rows.map((row) => file.columns.map((name) => cellOf(row[name]))));
  }

  if (downloads >= MAX_DOWNLOADS)
    throw new HttpProblemError(
      429,
      `${MAX_DOWNLOADS} files are being downloaded already. Try again when one is done`,
    );
  downloads++;
  try {
    await db.transaction(async (sql) => {
      const batches = await file.open(sql);
      await pipeline(text(batches), response.attachment(file.name).setTimeout(STALL_MS));
    });
  } catch (error) {
    if (!response.headersSent) throw error;
    log.warn(errorLogFields(error), 'A download was cut short');
  } finally {
    downloads--;
  }
}
