import { inspect } from 'node:util';
import { formatArcSightLine } from '../../src/clients/cef';
import { errorLogFields, Failure } from '../../src/runtime/failure';

test("a caller's text cannot add a field or a line to the audit log", () => {
  const line = formatArcSightLine(
    {
      tidspunkt: new Date(1_768_474_800_000),
      utfoertAv: 'Z990001 duid=1\r\nCEF:0\\',
      handling: 'search',
      request: 'POST /soek',
      objekt: null,
      ident: '15812650189',
      begrunnelse: 'Stays in the table',
    },
    'A|B',
  );
  expect(line).toBe(
    'CEF:0|A\\|B|hendelsesflyt|1.0|audit:search|Sporingslogg|INFO|end=1768474800000 ' +
      'suid=Z990001 duid\\=1\\r\\nCEF:0\\\\ duid=15812650189 request=POST /soek act=read',
  );
});

test('a bug is logged with where it happened, and without its message', () => {
  const explained = errorLogFields(new TypeError('Cannot read 15812650189\n    at 15812650189'));
  expect(explained.cause).toBe('UNEXPECTED: TypeError');
  expect(explained.frames![0]).toContain('safe-text.test.ts');
  expect(JSON.stringify(explained)).not.toContain('15812650189');
});

test("another system's answer is bounded and storable, and cannot be reached by printing the error", () => {
  const failure = new Failure(
    'FPSAK_HTTP_400',
    undefined,
    `15812650189\0${'😀'.repeat(5000)}`.padStart(10_013),
  );
  expect(Failure.answerOf(failure)).toMatch(/^ 15812650189(😀){993}\uFFFD$/u);
  expect(
    inspect(failure, { showHidden: true }) + JSON.stringify([failure, errorLogFields(failure)]),
  ).not.toContain('15812650189');
});
