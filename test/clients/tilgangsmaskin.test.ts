import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express, { type Router } from 'express';
import { httpClient } from '../../src/clients/http';
import { TilgangsmaskinClient } from '../../src/clients/tilgangsmaskin';
import { SimPopulation } from '../../src/local/simulator/folk';
import { simulateTilgangsmaskin } from '../../src/local/simulator/tilgangsmaskin';

const EMPLOYEE = 'Z990001';

async function check(router: Router, identer: string[]) {
  let calls = 0;
  const server = express()
    .use(express.json({ strict: false }), (_request, _response, next) => (calls++, next()), router)
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { verdicts, failures } = await new TilgangsmaskinClient(httpClient('TILGANGSMASKIN', url))
    .check(EMPLOYEE, identer)
    .finally(() => server.close().closeAllConnections());
  return {
    refused: identer.filter((ident) => verdicts.get(ident) === 'refused'),
    unchecked: identer.filter((ident) => !verdicts.has(ident)),
    causes: [...new Set(failures.map((error) => (error as Error).message))],
    calls,
  };
}

function population(length: number) {
  const folk = new SimPopulation({});
  const people = Array.from({ length }, () => folk.put());
  const simulator = simulateTilgangsmaskin((ident) => folk.find(ident));
  return { people, identer: people.map(({ fnr }) => fnr), simulator };
}

test('an enkelttilgang does not open a protected person among 20', async () => {
  const { people, identer, simulator } = population(20);
  Object.assign(people[7], { beskyttet: true, enkelttilgang: [EMPLOYEE] });
  expect(await check(simulator, identer)).toMatchObject({ refused: [identer[7]], unchecked: [] });
});

test('a long list takes a call for each thousand, and an ident that it is silent about is asked about alone', async () => {
  const { people, identer, simulator } = population(2500);
  people[0].beskyttet = true;
  const both = [people[0].aktoerId!, identer[0]];
  expect(await check(simulator, [both[0], ...identer])).toMatchObject({
    refused: both,
    unchecked: [],
    calls: 4,
  });
});

// The long list takes three calls, five halvings of two calls each, and 32 calls about one person.
test.each([
  [3, 3],
  [2500, 45],
])('a person whom the check fails on blocks nobody else among %i', async (length, calls) => {
  const { people, identer, simulator } = population(length);
  people[0].accessCheckFails = people[2].beskyttet = true;
  expect(await check(simulator, identer)).toEqual({
    calls,
    refused: [identer[2]],
    unchecked: [identer[0]],
    causes: ['TILGANGSMASKIN_HTTP_500'],
  });
});

test('a check that is down is not asked about each of 5,000', async () => {
  const { identer } = population(5000);
  const down = express.Router().use((_, response) => response.sendStatus(503));
  const { unchecked, causes, calls } = await check(down, identer);
  expect([unchecked.length, causes]).toEqual([5000, ['TILGANGSMASKIN_HTTP_503']]);
  expect(calls).toBeLessThan(200);
});

test.each<[number, object, string]>([
  [403, { title: 'Forbidden' }, 'TILGANGSMASKIN_HTTP_403'],
  [200, { something: 'else' }, 'TILGANGSMASKIN_BAD_RESPONSE'],
])('an answer that is no verdict lets nobody through: %i %j', async (status, answer, cause) => {
  const { identer } = population(21);
  const resultater = identer.map((brukerId) => ({ brukerId, status: 500 }));
  const router = express
    .Router()
    .use('/api/v1/bulk', (_, response) => response.status(207).json({ resultater }))
    .use((_, response) => response.status(status).json(answer));
  expect(await check(router, identer)).toMatchObject({ refused: [], unchecked: identer, causes: [cause] });
});
