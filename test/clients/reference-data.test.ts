import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createBidragLookUps } from '../../src/clients/arbeidsflyt/bidrag';
import {
  withReferenceDataCache,
  REFERENCE_DATA_CACHE_MS,
} from '../../src/clients/arbeidsflyt/reference-data';
import { httpClient } from '../../src/clients/http';

let calls: number;
let answer: [status: number, body: unknown];
const server = createServer((_, response) => {
  calls++;
  response.writeHead(answer[0]).end(JSON.stringify(answer[1]));
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

/** The look-ups of a new decision. */
let lookUps: () => ReturnType<typeof createBidragLookUps>;
beforeEach(() => {
  jest.useFakeTimers({ advanceTimers: true });
  const http = httpClient('BIDRAG', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const organisasjon = withReferenceDataCache(http);
  lookUps = () => createBidragLookUps({ organisasjon, person: http, dokument: http, tilgang: http });
  calls = 0;
});
afterEach(() => jest.useRealTimers());

test('the list of enheter is fetched once for many decisions, and again after five minutes', async () => {
  answer = [200, [{ nummer: '4806' }]];
  await Promise.all(Array.from({ length: 20 }, () => lookUps().journalfoerendeEnheter()));
  answer = [200, [{ nummer: '4817' }]];
  jest.advanceTimersByTime(REFERENCE_DATA_CACHE_MS / 2);
  expect([await lookUps().journalfoerendeEnheter(), calls]).toEqual([['4806'], 1]);
  jest.advanceTimersByTime(REFERENCE_DATA_CACHE_MS / 2);
  expect([await lookUps().journalfoerendeEnheter(), calls]).toEqual([['4817'], 2]);
});

test.each<[string, typeof answer]>([
  ['an error', [503, '']],
  ['an empty list', [200, []]],
])('%s is not kept', async (_, bad) => {
  answer = bad;
  await expect(lookUps().journalfoerendeEnheter()).rejects.toThrow(/^BIDRAG_/);
  answer = [200, [{ nummer: '4806' }]];
  expect(await lookUps().journalfoerendeEnheter()).toEqual(['4806']);
});

test("each enhet's status is kept by itself", async () => {
  answer = [200, { status: 'NEDLAGT' }];
  await lookUps().isEnhetActive('4817');
  answer = [200, { status: 'AKTIV' }];
  const active = [await lookUps().isEnhetActive('4817'), await lookUps().isEnhetActive('4806')];
  expect([active, calls]).toEqual([[false, true], 2]);
});

test("a person's enhet is asked for each time", async () => {
  answer = [200, { nummer: '4806' }];
  await lookUps().arbeidsfordeling('15812650189', null);
  answer = [200, { nummer: '2103' }];
  expect(await lookUps().arbeidsfordeling('15812650189', null)).toBe('2103');
});
