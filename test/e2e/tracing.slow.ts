import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from '../../src/local/ports';
import { type Collector, startCollector } from '../support/collector';
import { birth, callsTo, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const traceIdOf = (id: string) => createHash('sha256').update(id).digest('hex').slice(0, 32);
const ERROR = 2;

let world: World;
beforeAll(async () => void (world = await startWorld({ replicas: 0 })));
afterAll(() => world.stop());

const logLines = () =>
  world
    .logs()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function deliverBirth() {
  const { event, id } = birth(world.sim);
  await world.sim.leesah.publish(event);
  expect(await utfallOf(world, id)).toBe('SENDT');
  return id;
}

describe('with a collector', () => {
  let collector: Collector;
  let id: string;
  const spansOfBirth = () => collector.spans().filter(({ traceId }) => traceId === traceIdOf(id));

  beforeAll(async () => {
    collector = await startCollector();
    await world.startReplica(collector.env);
    // The first birth fetches the tokens.
    await deliverBirth();
    world.sim.faults.set('pdl', { delayMs: 200, times: 1 });
    world.sim.faults.set('fpsak', { cut: 'before', only: 'motta', times: 1 });
    id = await deliverBirth();
    await until(() => spansOfBirth().filter(({ name }) => name === 'send').length === 2);
  });
  afterAll(async () => {
    await world.replicas[0].stop();
    collector.stop();
  });

  test('a birth is one trace, with a span for each attempt, and under that a span for each call', () => {
    const spans = spansOfBirth();
    const described = ({ name, status }) => (status.code === ERROR ? `${name}: ${status.message}` : name);
    const attempts = spans.filter(({ parentSpanId }) => !parentSpanId);
    const callsOf = ({ spanId }) => spans.filter(({ parentSpanId }) => parentSpanId === spanId);
    expect(attempts.map((attempt) => [attempt, ...callsOf(attempt)].map(described))).toEqual([
      ['vurder', ...callsOf(attempts[0]).map(() => expect.stringMatching(/^PDL hent(Person|Identer)$/))],
      ['sorter', 'FPSAK grovsorter'],
      ['send: FPSAK_UNREACHABLE', 'FPSAK motta: FPSAK_UNREACHABLE'],
      ['send', 'FPSAK motta'],
    ]);
    expect(attempts.at(-1).attributes).toEqual({
      'hendelsesflyt.id': id,
      'hendelsesflyt.flyt': 'abonnent',
      'hendelsesflyt.result': '{"utfall":"SENDT"}',
      'temporal.attempt': 2,
    });
    expect(collector.spans().filter(({ attributes }) => attributes['hendelsesflyt.id'] === id)).toEqual(
      spans,
    );
  });

  test('each call that a neighbour got names a span, and is one line in the log', () => {
    const received = world.sim.faults.calls.filter(({ headers }) => headers['nav-call-id'] === id);
    const lines = logLines().filter(({ callId, message }) => callId === id && message === 'Outgoing call');
    const spans = spansOfBirth().filter(({ parentSpanId }) => parentSpanId);
    const headers = spans.map(({ traceId, spanId }) => `00-${traceId}-${spanId}-01`).sort();
    expect(received.map(({ headers }) => headers.traceparent).sort()).toEqual(headers);
    expect(lines.map((line) => `00-${line.trace_id}-${line.span_id}-01`).sort()).toEqual(headers);

    expect(lines[0]).toMatchObject({ service: 'PDL', operation: 'hentPerson', status: 200 });
    expect(lines[0].ms).toBeGreaterThanOrEqual(190);
    expect(lines.at(-2)).toMatchObject({ operation: 'motta', status: null, cause: 'FPSAK_UNREACHABLE' });
  });

  test("a drift request is a trace of its own, with its calls, and is never named by the caller's path", async () => {
    await world.drift('/hendelser/soek', { ident: world.sim.folk.put().fnr });
    await world.drift(`/hendelser/${id}`);
    await world.drift('/no-such-route');
    await world.drift('/oversikt', undefined, { headers: {} });
    const requests = () => collector.spans().filter(({ name }) => /^(GET|POST)/.test(name));
    await until(() => requests().length === 4);

    expect(requests().map(({ name, attributes }) => [name, attributes['http.response.status_code']])).toEqual(
      [
        ['POST /api/drift/hendelser/soek', 200],
        ['GET /api/drift/hendelser/{id}', 200],
        ['GET', 404],
        ['GET', 401],
      ],
    );
    const lines = logLines().filter(({ message }) => message === 'Drift request');
    expect(lines.map((line) => line.trace_id)).toEqual(requests().map(({ traceId }) => traceId));
    expect(new Set(lines.map((line) => line.trace_id)).size).toBe(4);
    const calls = collector.spans().filter(({ parentSpanId }) => parentSpanId === requests()[0].spanId);
    expect(calls.map(({ name }) => name)).toEqual(expect.arrayContaining(['JWKS keys', 'PDL hentIdenter']));
  });
});

describe('one replica for each setting', () => {
  /** Makes one drift request and stops at once, so that only the export at the stop can have its span. */
  async function requestAndStop(env: Record<string, string>) {
    const replica = await world.startReplica({ ...env, OTEL_BSP_SCHEDULE_DELAY: '60000' });
    await world.drift('/hendelser/soek', { ident: world.sim.folk.put().fnr });
    expect(await replica.stop()).toBe(0);
    return replica.output;
  }

  test.each([
    ['grpc', '/opentelemetry.proto.collector.trace.v1.TraceService/Export', 'application/grpc'],
    ['http/protobuf', '/v1/traces', 'application/x-protobuf'],
  ] as const)('%s exports, with the names that the platform gives', async (protocol, path, type) => {
    const collector = await startCollector(protocol);
    const named = { OTEL_SERVICE_NAME: 'my-application', OTEL_RESOURCE_ATTRIBUTES: 'team=my-team' };
    const output = await requestAndStop({ ...collector.env, ...named }).finally(collector.stop);
    expect(collector.exports).toMatchObject([{ path, type }]);
    for (const text of ['POST /api/drift/hendelser/soek', 'my-application', 'my-team'])
      expect(collector.content()).toContain(text);
    expect(output).not.toContain('opentelemetry');
  });

  test('a collector that never answers holds up neither the work nor the stop', async () => {
    const port = await freePort();
    const silent = createServer((socket) => socket.resume().on('error', () => undefined));
    await once(silent.listen(port, '127.0.0.1'), 'listening');
    // Longer than the service may take to stop.
    const endpoint = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`,
      OTEL_EXPORTER_OTLP_TIMEOUT: '60000',
    };
    expect(await requestAndStop(endpoint).finally(() => silent.close())).toContain('"Stopped"');
  });

  test('without a collector, a call is logged all the same, and nothing names a trace', async () => {
    const output = await requestAndStop({});
    expect(output).toContain('"operation":"hentIdenter","status":200');
    expect(output).not.toContain('trace_id');
    expect(callsTo(world.sim, 'pdl').at(-1)!.headers).not.toHaveProperty('traceparent');
  });
});
