import type { Readable } from 'node:stream';
import split from 'split2';
import { z } from 'zod';
import { ENDRINGSTYPER, HENDELSE_ID_PATTERN, HENDELSETYPER } from '../domain/abonnent/hendelse';
import type { FpMottakEventProgress } from './rules/import';
import { isAktoerId, couldBeIdent } from '../domain/ident';
import { NonRetryableFailure } from '../runtime/failure';
import type { FpMottakExportRow } from './store/export';

/** A real row has under a thousand characters. */
const MAX_LINE_LENGTH = 100_000;

const HAS_A_YEAR = [/^(?!0000)/, 'is in the year 0, which does not exist'] as const;

const word = z.string().transform((text) => text.normalize().trim().toUpperCase());
const id = z.string().trim().regex(HENDELSE_ID_PATTERN, 'must be 1 to 88 letters, digits, - or _');
const time = z.iso
  .datetime({
    local: true,
    offset: true,
    error: 'must be a time such as 2026-03-02T09:15:00',
  })
  .regex(...HAS_A_YEAR);
const dato = z.iso
  .date('must be a date')
  .regex(...HAS_A_YEAR)
  .nullish();
const identer = z
  .array(
    z
      .string()
      .trim()
      .regex(/^\P{Cc}*$/u, 'holds a control character'),
  )
  .transform((found) => found.filter(couldBeIdent));

const payload = z.object({
  personidenter: identer,
  opprettet: time,
  tidligereHendelseId: id.nullish().catch(null),
  aktørIdForeldre: identer.nullish(),
  fødselsdato: dato,
  dødsdato: dato,
  dødfødselsdato: dato,
  utflyttingsdato: dato,
});

const PROGRESS_BY_STATUS: Record<string, FpMottakEventProgress> = {
  MOTTATT: 'UFERDIG',
  SENDT_TIL_SORTERING: 'UFERDIG',
  GROVSORTERT: 'MULIG_SENDT',
  HÅNDTERT: 'USENDT',
};

const row = z.object({
  hendelse_id: id,
  // A predecessor whose id is malformed counts as unknown, as it does when the event comes from Kafka.
  tidligere_hendelse_id: id.nullish().catch(null),
  type: word
    .transform((text) => /^PDL_([A-Z]+)_([A-Z]+)$/.exec(text)?.slice(1) ?? ['', ''])
    .pipe(
      z.tuple([
        z.enum([...HENDELSETYPER, 'FALSKIDENT'], "is not one of fp-mottak's types"),
        z.enum(ENDRINGSTYPER, "is not one of fp-mottak's types"),
      ]),
    ),
  haandtert_status: word
    .transform((text) => PROGRESS_BY_STATUS[text])
    .pipe(
      z.custom<FpMottakEventProgress>(
        Boolean,
        `is an unknown status; it must be ${Object.keys(PROGRESS_BY_STATUS).join(', ')}`,
      ),
    ),
  payload: z
    .string()
    .transform((text) => parseJson(text))
    .pipe(payload)
    .nullable(),
  opprettet_tid: time,
  endret_tid: time.nullish(),
  haandteres_etter: time.nullish(),
  // Not optional: an export that leaves it out would make every sent event look unsent.
  sendt_tid: time.nullable(),
  antall: z.int('must be the number of rows in the export').nullish(),
});

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The cause never quotes the line, which may hold an ident. */
const badLine = (line: number, cause: string): NonRetryableFailure =>
  new NonRetryableFailure('BAD_INPUT', `line ${line}: ${cause}`);

/** A line may have the column `antall`, which is the number of rows in the whole export. */
function readRow(text: string, line: number): FpMottakExportRow & { antall?: number | null } {
  if (text.includes('\uFFFD')) throw badLine(line, 'is not UTF-8');
  if (!text.startsWith('{')) {
    throw badLine(
      line,
      "is not a JSON object. It may be psql's table format, or text that a .psqlrc has printed. Export with psql -XAt",
    );
  }
  const json = parseJson(text);
  if (json === undefined) throw badLine(line, 'is cut off, or is not JSON');
  const { data, error } = row.safeParse(json, {
    error: ({ input }) => (input === undefined ? 'is missing, or is not JSON' : undefined),
  });
  if (!data) {
    const [issue] = error.issues;
    const field = issue?.path.filter((key) => typeof key === 'string').join('.');
    throw badLine(line, `${field ?? ''} ${issue?.message ?? ''}`);
  }

  const [type, endringstype] = data.type;
  const progress = data.sendt_tid ? 'SENDT' : data.haandtert_status;
  const facts = data.payload;
  if (!facts && (progress === 'UFERDIG' || progress === 'MULIG_SENDT'))
    throw badLine(line, 'is unfinished, and has no payload');
  return {
    line,
    antall: data.antall,
    hendelseId: data.hendelse_id,
    tidligereHendelseId: data.tidligere_hendelse_id ?? facts?.tidligereHendelseId ?? null,
    type,
    endringstype,
    progress,
    opprettet: facts?.opprettet ?? data.opprettet_tid,
    mottatt: data.opprettet_tid,
    due: data.haandteres_etter ?? data.opprettet_tid,
    changed: data.sendt_tid ?? data.endret_tid ?? data.opprettet_tid,
    personidenter: facts?.personidenter ?? null,
    aktoerIder: ((type === 'FOEDSEL' ? facts?.aktørIdForeldre : facts?.personidenter) ?? []).filter(
      isAktoerId,
    ),
    dato: facts?.fødselsdato ?? facts?.dødsdato ?? facts?.dødfødselsdato ?? facts?.utflyttingsdato ?? null,
  };
}

/** Reads the rows of fp-mottak's table as JSON Lines, and throws at the first line that is not one. */
export async function* readFpMottakExport(input: Readable): AsyncGenerator<FpMottakExportRow> {
  const firstLineOf = new Map<string, number>();
  const totals = new Set<number>();
  let line = 0;
  const lines = input.pipe(split({ maxLength: MAX_LINE_LENGTH })) as AsyncIterable<string>;
  try {
    for await (const untrimmed of lines) {
      line++;
      // Trimming also removes a byte order mark.
      const text = untrimmed.trim();
      if (!text) continue;
      const { antall, ...found } = readRow(text, line);
      if (typeof antall === 'number') totals.add(antall);
      const earlier = firstLineOf.get(found.hendelseId);
      if (earlier) throw badLine(line, `has the same hendelse_id as line ${earlier}`);
      firstLineOf.set(found.hendelseId, line);
      yield found;
    }
  } catch (error) {
    throw error instanceof NonRetryableFailure
      ? error
      : badLine(line + 1, `is longer than ${MAX_LINE_LENGTH} characters`);
  }
  if (firstLineOf.size === 0) throw badLine(1, 'the input is empty. Pipe in the export');
  // A pipe can break between two lines, and only the number of rows shows that it did.
  const total = [...totals].find((antall) => antall !== firstLineOf.size);
  if (total !== undefined) {
    throw badLine(
      line,
      `the export ends with ${firstLineOf.size} rows, but its antall says ${total}. Export it again`,
    );
  }
}
