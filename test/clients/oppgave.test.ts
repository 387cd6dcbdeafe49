import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { OppgaveReader } from '../../src/clients/arbeidsflyt/oppgave';
import { httpClient } from '../../src/clients/http';
import { SimOppgaveStore } from '../../src/local/simulator/oppgave';

const state = { oppgaver: {}, uuider: {}, sisteId: 0 };
const store = new SimOppgaveStore(state, async () => undefined);
let pages: number;
let beforePage: (page: number, response: express.Response) => unknown;

const server = express()
  .use((_, response, next) => (beforePage(++pages, response), response.headersSent || next()))
  .use(
    '/api/v1/oppgaver',
    store.router(async () => undefined, { nedlagteEnheter: [], utenEnhetstilgang: [] }),
  )
  .listen(0, '127.0.0.1');
beforeAll(() => server.listening || once(server, 'listening'));
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  Object.assign(state, { oppgaver: {}, sisteId: 0 });
  [pages, beforePage] = [0, () => undefined];
});

/** Oppgaver with the same frist, made `apartMs` apart. */
const put = (count: number, apartMs: number, fields = {}) =>
  Array.from({ length: count }, () => {
    const opprettetTidspunkt = new Date(Date.UTC(2026, 2, 2) + state.sisteId * apartMs).toISOString();
    return store.put({ fristFerdigstillelse: '2026-03-03', opprettetTidspunkt, ...fields }).id;
  });
const close = (ids: number[]) => ids.forEach((id) => (store.get(id)!.status = 'FERDIGSTILT'));

async function search() {
  const api = new OppgaveReader(
    httpClient('OPPGAVE', `http://127.0.0.1:${(server.address() as AddressInfo).port}`),
  );
  return (await api.search({ tema: ['BID'] })).map(({ id }) => id);
}
const INCOMPLETE = 'OPPGAVE_BAD_RESPONSE: a search left out some of its hits';

test.each([
  ['none', 0, 0, 1],
  ['a thousand that were made at the same instant', 1000, 0, 1],
  ['more than a page holds', 2500, 1, 3],
])('a search finds %s', async (_, count, apartMs, calls) => {
  const ids = put(count, apartMs);
  expect([await search(), pages]).toEqual([ids, calls]);
});

test('hits with long beskrivelser are read in smaller pages', async () => {
  const ids = put(150, 1, { beskrivelse: 'x'.repeat(60_000) });
  expect(await search()).toEqual(ids);
});

test('no open oppgave is missed when others are closed and made between two pages', async () => {
  const ids = put(1500, 1);
  beforePage = (page) => page === 2 && (close(ids.slice(0, 5)), ids.push(...put(5, 1)));
  expect(await search()).toEqual(ids);
});

test('a search fails when so many are closed that its pages no longer meet', async () => {
  const ids = put(1500, 1);
  beforePage = (page) => page === 2 && (close(ids.slice(0, 150)), put(150, 1));
  await expect(search()).rejects.toThrow(INCOMPLETE);
});

test('a search fails when its pages disagree on the order, and so leave hits out', async () => {
  put(1500, 0);
  await expect(search()).rejects.toThrow(INCOMPLETE);
});

test.each([0, 1, 2])('a search fails when it is told of three hits and only ever shown %i', async (count) => {
  const oppgaver = put(count, 1).map((id) => store.get(id));
  beforePage = (_, response) => response.json({ antallTreffTotalt: 3, oppgaver });
  await expect(search()).rejects.toThrow(INCOMPLETE);
});

test('a search with too many hits is refused at its first page', async () => {
  put(5001, 1);
  await expect(search()).rejects.toThrow('OPPGAVE_TOO_MANY_HITS');
  expect(pages).toBe(1);
});
