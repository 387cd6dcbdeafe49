// A list of idents or event ids, as it is pasted from a spreadsheet or a mail.
// A line that is misread can send a false death or stop a true one, so what is in doubt is refused.

import { parseTypedIdent } from './forms';
import { type PastedRow, parsePastedRows } from './rows';

const MAX_ITEMS = 5000;

export interface PastedListItem {
  line: number;
  value: string;
}

export interface PastedIdList {
  identer: PastedListItem[];
  ider: PastedListItem[];
  /** The titles and headers that were passed over, for the user to see. */
  headings: PastedListItem[];
}

/** A list that is refused, with a sentence for each line that must be mended. */
export class BadPastedLinesError extends Error {
  constructor(readonly sentences: string[]) {
    super(sentences.join('\n'));
  }
}

/** What is wrong with a line: the text at fault, and the end of a sentence about it. */
type Fault = [text: string, cause: string];

const DATE_OR_TIME =
  /(?<![\d.])(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](\d{4}|\d\d)|\d\d?:\d\d(:\d\d(\.\d+)?)?)(?!\d)/g;
const ROUNDED = /\d(?:[.,]\d+)?E\+?(?:0?9|1\d)\b/i;
/** Nine digits or more, with at most one other character between any two. */
const LONG_NUMBER = /\d(?:\D?\d){8,}/;
/** As many digits as an ident has, grouped in some other way, such as `15 41 26 500 15`. */
const ODDLY_GROUPED = /(?<!\d[ /]?)\d(?:[ /]?\d){10}(?:(?:[ /]?\d){2})?(?![ /]?\d)/;

/** A spreadsheet's error, such as #I/T or #VERDI!, the beginning of an ident that is masked or cut, or an event's short id. */
const IN_PLACE_OF_IDENT = /^(#{3}|#(I\/T|N\/A)$|#\S+[!?]$|\d{6}|[\da-f]{8}$)/;

const ONE_TO_A_LINE = 'Paste only the column that is meant, with one on each line.';

const filled = ({ cells }: PastedRow): string[] => cells.filter(Boolean);
const textOf = (row: PastedRow): string => filled(row).join(' | ');
const columnOf = ({ found }: PastedRow): number => found[0]?.column ?? 0;
const valuesOf = ({ found }: PastedRow): string[] => [...new Set(found.map(({ value }) => value))];

/** Finds something that was probably meant as an ident. */
function damagedIdentIn(text = ''): Fault | undefined {
  const rounded = ROUNDED.exec(text)?.[0];
  if (rounded)
    return [rounded, 'which a spreadsheet has rounded. Format the column as text, and get the list anew.'];
  const number = LONG_NUMBER.exec(text.replace(DATE_OR_TIME, '  '))?.[0];
  if (!number) return undefined;
  return /^\d{10}$/.test(number)
    ? [number, 'which has ten digits. A spreadsheet may have dropped a leading zero.']
    : [number, 'which is no ident: a fødselsnummer has 11 digits, and an aktørId 13.'];
}

/**
 * Whether a row above the first ident is a title or a header, and not a row of the table that lacks its ident.
 * Such a row gives itself away by coming right below the header, or by having figures where the data has.
 */
function isHeading(row: PastedRow, previous: PastedRow | undefined, first: PastedRow): boolean {
  if (IN_PLACE_OF_IDENT.test(row.cells[columnOf(first)] ?? '')) return false;
  const width = first.cells.length;
  if (width === 1 || row.cells.length !== width) return true;
  if (previous?.line === row.line - 1 && filled(previous).length === width) return false;
  const isFigure = (cell = ''): boolean => /^\d[\d\s.,:/-]*$/.test(cell);
  return filled(row).length === 1 || !first.cells.some((cell, i) => isFigure(cell) && isFigure(row.cells[i]));
}

/** The column in which most rows have their ident. */
function identColumnOf(data: PastedRow[]): number {
  const votes = new Map<number, number>();
  for (const row of data) votes.set(columnOf(row), (votes.get(columnOf(row)) ?? 0) + 1);
  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
}

/** Gives the function that finds the fault of a row in this list, if the row has one. */
function faultFinder(data: PastedRow[], headings: PastedRow[]): (row: PastedRow) => Fault | undefined {
  const column = identColumnOf(data);
  const hasHeader = headings.slice(-1).some((header) => filled(header).length > 1);
  const widths = new Set(data.map(({ cells }) => cells.length));
  const isTable = hasHeader || (data.length > 1 && widths.size === 1);
  // Several idents to a line are taken only where the list is nothing but idents.
  const isOnlyIdents = !isTable && !data.some(({ rest }) => /[\p{L}\d]/u.test(rest));
  const hasIdentsSideBySide = data.some(({ found }) => found.some((one) => one.column !== column));
  // A heading comes again where two lists are joined.
  const headingTexts = new Set(headings.map(textOf));

  return (row) => {
    const values = valuesOf(row);
    if (headingTexts.has(textOf(row))) return damagedIdentIn(row.rest);
    // A table's other columns may hold long numbers, such as a sak or a telephone.
    const hasOtherColumns =
      isTable &&
      row.cells.length > 1 &&
      Math.max(...widths) > 1 &&
      (values.length === 0 || !hasIdentsSideBySide);
    const damaged = damagedIdentIn(hasOtherColumns ? row.leftovers[column] : row.rest);
    if (damaged) return damaged;
    if (values.length === 0) return [textOf(row), 'and no ident or event id. Mend the line, or remove it.'];
    if (isOnlyIdents) return undefined;
    const candidates = [
      ...values,
      ...row.leftovers.flatMap((text) => ODDLY_GROUPED.exec(text.replace(DATE_OR_TIME, '  '))?.[0] ?? []),
    ];
    if (candidates.length > 1)
      return [candidates.join(', '), `and any of them could be meant. ${ONE_TO_A_LINE}`];
    if (columnOf(row) !== column)
      return [values.join(), `in another column than the other lines. ${ONE_TO_A_LINE}`];
    return undefined;
  };
}

function refuseBadLines(rows: PastedRow[], faultOf: (row: PastedRow) => Fault | undefined): void {
  const sentences = rows.flatMap((row) => {
    const [text, cause] = faultOf(row) ?? [];
    return text
      ? `Line ${row.line} has “${text.length > 70 ? `${text.slice(0, 70)}…` : text}”, ${cause}`
      : [];
  });
  if (sentences.length > 0) throw new BadPastedLinesError(sentences);
}

/** Throws, with every bad line and its cause, unless it is plain what the list names. */
export function parsePastedIdList(pasted: string): PastedIdList {
  const rows = parsePastedRows(pasted);
  const data = rows.filter(({ found }) => found.length > 0);
  const [first] = data;
  if (!first) {
    refuseBadLines(rows, ({ rest }) => damagedIdentIn(rest));
    throw new Error(rows.length > 0 ? 'The list has no ident or event id.' : 'The list is empty.');
  }

  const items = new Map<string, PastedListItem>();
  for (const { line, found } of data)
    for (const { value } of found) if (!items.has(value)) items.set(value, { line, value });
  if (items.size > MAX_ITEMS)
    throw new Error(`The list has ${items.size} items. Take at most ${MAX_ITEMS} at a time.`);

  // The first row that is no heading begins the table, at the latest the first row with an ident.
  const tableStart = rows.findIndex((row, i) => row === first || !isHeading(row, rows[i - 1], first));
  const headings = rows.slice(0, tableStart);
  refuseBadLines(rows, faultFinder(data, headings));
  return {
    identer: [...items.values()].filter(({ value }) => parseTypedIdent(value)),
    ider: [...items.values()].filter(({ value }) => !parseTypedIdent(value)),
    headings: headings.map((row) => ({ line: row.line, value: textOf(row) })),
  };
}
