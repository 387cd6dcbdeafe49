import { deflateSync, gzipSync } from 'node:zlib';
import { deadLetterAuditSubject } from '../../src/api/payload';
import { BATCH_HEADER_BYTE_OFFSETS } from '../../src/kafka/kafkajs-fixes/fetch';

const FNR = '15412650015';
const read = (value: Buffer | string, avslag?: string) =>
  deadLetterAuditSubject({ id: 1, value: Buffer.from(value), avslag });

test.each<[string, Buffer | string]>([
  ['JSON, after a time in milliseconds', `{"tid":1772438400000,"fnr":"${FNR}"}`],
  ['typed with a space', 'Gjelder 154126 50015.'],
  ['typed with a dash', 'Gjelder 154126-50015.'],
  ['typed with a point', 'Gjelder 154126.50015.'],
  ['pasted with a no-break space', 'Gjelder 154126\u00a050015.'],
  ['Avro, before a length that reads as a digit', `\x16${FNR}0`],
  ['UTF-16', Buffer.from(`{"fnr":"${FNR}"}`, 'utf16le')],
  ['JSON escapes', `\\u0022\\u0031${FNR.slice(1)}\\u0022`],
])('an ident is found in %s', (_, value) => {
  expect(read(value)).toMatchObject({ ident: FNR });
});

test("an ident is found in Oppgave's refusal, and other numbers are no idents", () => {
  expect([read('{}', `Ukjent ${FNR}`).ident, read('BID-30000001 123456789012').ident]).toEqual([FNR, null]);
});

function batch(codec: number) {
  const bytes = Buffer.alloc(100);
  bytes.writeInt32BE(bytes.length - BATCH_HEADER_BYTE_OFFSETS.afterLength, BATCH_HEADER_BYTE_OFFSETS.length);
  bytes.writeInt8(2, BATCH_HEADER_BYTE_OFFSETS.magic);
  bytes.writeInt16BE(codec, BATCH_HEADER_BYTE_OFFSETS.attributes);
  return bytes;
}

test('what is packed cannot be checked, even if an ident shows through', () => {
  const stored = Buffer.concat([Buffer.from([0, 0, 0, 0, 1]), gzipSync(FNR, { level: 0 })]);
  for (const value of [gzipSync(FNR), deflateSync(FNR), stored, ...[1, 2, 3, 4].map(batch)])
    expect(read(value).uncheckable).toBe('is still packed');
  expect(read(batch(0)).uncheckable).toBeUndefined();
});

test('nor can more idents than a list may have', () => {
  const identer = Array.from({ length: 5001 }, (_, i) => `0141${String(i).padStart(7, '0')}`);
  expect([read(identer.join()).uncheckable, read(identer.slice(1).join()).uncheckable]).toEqual([
    'has more than 5000 idents',
    undefined,
  ]);
});
