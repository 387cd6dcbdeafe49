import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { readFpMottakExport } from '../../src/fp-mottak/read-export';

const sample = readFileSync('docs/sample-export.jsonl', 'utf8');
const lines = sample.trimEnd().split('\n');
const changed = (columns: object) => JSON.stringify({ ...JSON.parse(lines[1]), ...columns });
const withPayload = (facts: object) =>
  changed({ payload: JSON.stringify({ ...JSON.parse(JSON.parse(lines[1]).payload), ...facts }) });

const counted = (antall: unknown) => lines.map((line) => JSON.stringify({ ...JSON.parse(line), antall }));

async function read(input: string | Buffer) {
  const rows: object[] = [];
  for await (const row of readFpMottakExport(Readable.from([Buffer.from(input)])))
    rows.push({ ...row, line: 0 });
  return rows;
}

test.each([
  ['a BOM', `\uFEFF${sample}`],
  ['CRLF', sample.replaceAll('\n', '\r\n')],
  ['blank lines and spaces', `\n${sample.replaceAll('\n', ' \n\n ')}`],
  ['no last newline', sample.trimEnd()],
  [
    'a pointer that only the payload has',
    sample.replace(
      /"tidligere_hendelse_id":("[\w-]+"),"payload":"\{/,
      (_, id) => `"payload":"{\\"tidligereHendelseId\\":${id.replaceAll('"', '\\"')},`,
    ),
  ],
  ['the right antall', counted(lines.length).join('\n\n')],
  ['unknown columns', sample.replaceAll('{"hendelse_id"', '{"ny":[1],"hendelse_id"')],
  ['a decomposed Å, and lower case', sample.replaceAll('HÅNDTERT', 'håndtert'.normalize('NFD'))],
])('%s changes nothing', async (_, input) => {
  expect(await read(input)).toEqual(await read(sample));
  expect(await read(input)).toHaveLength(lines.length);
});

test.each([
  ['', 'line 1: the input is empty'],
  ['\r\n\n', 'line 1: the input is empty'],
  [`${lines[0]}\n\n${lines[1].slice(0, 200)}`, 'line 3: is cut off'],
  [
    `      row_to_json\n------------\n ${lines[0]}\n(1 row)\n`,
    "line 1: is not a JSON object. It may be psql's table format",
  ],
  [
    `Timing is on.\n${sample}`,
    "line 1: is not a JSON object. It may be psql's table format, or text that a .psqlrc has printed. Export with psql -X",
  ],
  [`${sample}Time: 1.204 ms\n`, 'a .psqlrc has printed'],
  [counted(8).slice(0, 7).join('\n'), 'line 7: the export ends with 7 rows, but its antall says 8'],
  [counted(7).join('\n'), 'line 8: the export ends with 8 rows, but its antall says 7'],
  [counted('many').join('\n'), 'line 1: antall must be the number of rows'],
  [
    `${lines[0]}\n${changed({ haandtert_status: '15412650015' })}`,
    'line 2: haandtert_status is an unknown status',
  ],
  [changed({ haandtert_status: 'constructor' }), 'line 1: haandtert_status is an unknown status'],
  [changed({ type: 'PDL_NAVN_OPPRETTET' }), "line 1: type is not one of fp-mottak's types"],
  [changed({ sendt_tid: undefined }), 'line 1: sendt_tid'],
  [changed({ opprettet_tid: '2026-02-30T10:00:00' }), 'line 1: opprettet_tid must be a time'],
  [changed({ payload: '{"personidenter":["15412650015"' }), 'line 1: payload is missing, or is not JSON'],
  [
    changed({ payload: null, sendt_tid: null, haandtert_status: 'MOTTATT' }),
    'line 1: is unfinished, and has no payload',
  ],
  [withPayload({ dødsdato: '15.01.2026' }), 'line 1: payload.dødsdato must be a date'],
  [withPayload({ dødsdato: '0000-01-15' }), 'line 1: payload.dødsdato is in the year 0'],
  [withPayload({ personidenter: ['\0'] }), 'line 1: payload.personidenter holds a control character'],
  [`${lines[0]}\n${lines[0]}`, 'line 2: has the same hendelse_id as line 1'],
  [Buffer.from(sample, 'latin1'), 'line 1: is not UTF-8'],
  [`{${'x'.repeat(200_000)}`, 'line 1: is longer than'],
])('bad input %# is refused with its line and cause, and without its content', async (input, cause) => {
  const { message } = await read(input).then(
    () => new Error('It was read'),
    (error) => error,
  );
  expect(message).toContain(cause);
  expect(message).not.toMatch(/\d{11}|2026-01|15\.01/);
});
