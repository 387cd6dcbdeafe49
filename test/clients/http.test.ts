import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { FpSakDeliveryClient } from '../../src/clients/abonnent/fpsak';
import { PdlClient } from '../../src/clients/abonnent/pdl';
import { createBidragLookUps } from '../../src/clients/arbeidsflyt/bidrag';
import { entraTokenSource } from '../../src/clients/entra';
import { httpClient, MAX_RESPONSE_BYTES } from '../../src/clients/http';
import { currentWorkContext } from '../../src/telemetry/work';

let answer: RequestListener;
const server = createServer((request, response) => answer(request, response));
const url = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

const answerWith = (body: unknown, status = 200) =>
  (answer = (_, response) => response.writeHead(status).end(JSON.stringify(body)));
const call = async (http = httpClient('PDL', url())) =>
  (await http({ operation: 'test' })).read(z.object({}));

describe('a failure is named, and quotes nothing', () => {
  test.each<[string, RequestListener]>([
    ['PDL_HTTP_429', (_, response) => response.writeHead(429).end('15812650189')],
    ['PDL_HTTP_307', (_, response) => response.writeHead(307, { Location: '/elsewhere' }).end()],
    ['PDL_BAD_RESPONSE', (_, response) => response.end('<html>15812650189')],
    ['PDL_UNREACHABLE', (request) => request.socket.destroy()],
    ['PDL_RESPONSE_TOO_LARGE', (_, response) => response.end(Buffer.alloc(MAX_RESPONSE_BYTES + 1, ' '))],
  ])('%s', async (code, listener) => {
    answer = listener;
    await expect(call()).rejects.toThrow(new RegExp(`^${code}$`));
  });

  test("an answer that never ends is cut off at the work's deadline", async () => {
    answer = (_, response) => void response.write('{');
    await expect(currentWorkContext.run({ callId: 'A', deadline: Date.now() + 200 }, call)).rejects.toThrow(
      'PDL_TIMEOUT',
    );
  });
});

test('a token is shared, renewed before it expires, and dropped when it is refused', async () => {
  let [issued, now, status] = [0, 0, 200];
  answer = (request, response) =>
    request.url === '/token'
      ? response.end(JSON.stringify({ access_token: `token-${++issued}`, expires_in: 3599 }))
      : response.writeHead(status).end('{}');
  const tokens = entraTokenSource(
    { tokenEndpoint: `${url()}/token`, client: { id: 'a', secret: 'b' } },
    'scope',
    () => new Date(now),
  );
  const http = httpClient('PDL', url(), tokens);

  await Promise.all([call(http), call(http), call(http)]);
  now = 3400_000;
  expect(await tokens.get()).toBe('token-1');
  now = 3500_000;
  expect(await tokens.get()).toBe('token-2');
  status = 401;
  await expect(call(http)).rejects.toThrow('PDL_HTTP_401');
  expect(await tokens.get()).toBe('token-3');
});

test("NAIS's token endpoint is asked to skip its cache after a refusal, and only then", async () => {
  let [issued, now] = [1, 0];
  answer = (request, response) =>
    void json(request).then((body) => {
      if ((body as { skip_cache?: boolean }).skip_cache) issued++;
      response.end(JSON.stringify({ access_token: `token-${issued}`, expires_in: 3599 }));
    });
  const tokens = entraTokenSource({ tokenEndpoint: url() }, 'scope', () => new Date(now));
  expect(await tokens.get()).toBe('token-1');
  tokens.refused('token-1');
  expect(await tokens.get()).toBe('token-2');
  tokens.refused('token-1');
  now = 3500_000;
  expect(await tokens.get()).toBe('token-2');
});

describe("PDL's answers", () => {
  const lookUp = () => new PdlClient(httpClient('PDL', url())).fetchPerson('15812650189', ['deathDates']);
  const errors = (...codes: (string | undefined)[]) => ({
    errors: codes.map((code) => ({ message: '15812650189', extensions: { code } })),
    data: { hentPerson: null },
  });

  test('only not_found means not yet', async () => {
    answerWith(errors('not_found'));
    expect(await lookUp()).toBeNull();
  });

  test.each([
    ['PDL_UNAUTHORIZED', errors('unauthorized')],
    ['PDL_SERVER_ERROR', errors('not_found', 'server_error')],
    ['PDL_ERROR', errors(undefined)],
    ['PDL_ERROR', errors('15812650189')],
    ['PDL_BAD_RESPONSE', {}],
    ['PDL_BAD_RESPONSE', { data: { hentPerson: null } }],
    ['PDL_BAD_RESPONSE', { data: { hentPerson: {} } }],
    ['PDL_BAD_RESPONSE', { data: { hentPerson: { doedsfall: [{ doedsdato: 'i går' }] } } }],
  ])('%s for %j', async (code, body) => {
    answerWith(body);
    await expect(lookUp()).rejects.toThrow(new RegExp(`^${code}$`));
  });
});

test.each([{}, { status: 'pong' }, []])('%j from FP-Sak does not count as delivered', async (body) => {
  answerWith(body);
  await expect(new FpSakDeliveryClient(httpClient('FPSAK', url())).deliver({ id: 'an-id' })).rejects.toThrow(
    'FPSAK_BAD_RESPONSE',
  );
});

describe("the Bidrag services' answers", () => {
  const bidrag = () => {
    const http = httpClient('BIDRAG', url());
    return createBidragLookUps({ person: http, organisasjon: http, dokument: http, tilgang: http });
  };

  test.each(['aktørId', 'aktoerId'])('an aktørId may be spelt %s', async (key) => {
    answerWith({ [key]: '9915812650189' });
    expect(await bidrag().aktoerId('15812650189')).toBe('9915812650189');
  });

  test('403 means no access, and 204 an enhet that cannot be used', async () => {
    answerWith({}, 403);
    expect(await bidrag().hasAccess('Z990001', 'FAR')).toBe(false);
    answerWith(undefined, 204);
    expect(await bidrag().isEnhetActive('4806')).toBe(false);
  });

  test('an empty list of journalførende enheter is an outage', async () => {
    answerWith([]);
    await expect(bidrag().journalfoerendeEnheter()).rejects.toThrow('BIDRAG_BAD_RESPONSE');
  });
});
