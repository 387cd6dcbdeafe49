// Pasted text as rows of cells, with the idents and event ids that each row has.

import Papa from 'papaparse';
import { parseTypedIdent, looksLikeHendelseId, cleanPastedText, HENDELSE_UUID_PATTERN } from './forms';

export interface PastedRow {
  line: number;
  cells: string[];
  found: { column: number; value: string }[];
  /** What is left of each cell when the idents and ids are taken out. */
  leftovers: string[];
  /** The leftovers as one text. */
  rest: string;
}

/** Papa's own guess goes by the first lines, which a title misleads. A comma is also in names and numbers. */
function delimiterOf(lines: string[]): string {
  const linesWith = (mark: string): number => lines.filter((line) => line.includes(mark)).length;
  const most = Math.max(1, ...['\t', ';', '|', ','].map(linesWith));
  return ['\t', ';', '|'].find((mark) => linesWith(mark) >= most / 3) ?? ',';
}

/** An event's id or an ident, whatever words and punctuation stand beside it. */
const ID_OR_IDENT = new RegExp(
  String.raw`(${HENDELSE_UUID_PATTERN})(?![\p{L}\d])|(?<!\d)(?:\d{13}|\d{6}[ .\p{Pd}]?\d{5})(?!\d)`,
  'giu',
);

function rowOf(line: number, cells: string[], delimiter: string): PastedRow {
  // An id that is no UUID could be anything, so it counts only on a line that has nothing else.
  const hasOnlyIds = cells.filter(Boolean).every(looksLikeHendelseId);
  const found: PastedRow['found'] = [];
  const leftovers = cells.map((cell, column) => {
    const take = (value: string): string => (found.push({ column, value }), '  ');
    const whole = parseTypedIdent(cell) ?? (hasOnlyIds && cell);
    if (whole) return take(whole);
    return cell.replace(ID_OR_IDENT, (text, id?: string) => take(id ?? text.replace(/\D/g, '')));
  });
  // A comma may have split one number in two, while other delimiters part numbers that have nothing in common.
  return { line, cells, found, leftovers, rest: leftovers.join(delimiter === ',' ? ',' : '  ') };
}

/** The rows of the pasted text, without the empty ones. */
export function parsePastedRows(pasted: string): PastedRow[] {
  const lines = pasted.split(/\r\n?|\n/).map((line) => (/^sep=.?$/i.test(cleanPastedText(line)) ? '' : line));
  const delimiter = delimiterOf(lines);
  const { data, errors } = Papa.parse<string[]>(lines.join('\n'), { delimiter, newline: '\n' });
  // After a stray quote, the rest of the list would be one cell.
  const table = errors.length > 0 ? lines.map((line) => line.split(delimiter)) : data;

  let line = 1;
  const rows = table.map((cells) => {
    const row = rowOf(line, cells.map(cleanPastedText), delimiter);
    line += cells.join('').split('\n').length;
    return row;
  });
  return rows.filter(({ cells }) => /[\p{L}\d?#]/u.test(cells.join('')));
}
