import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { until } from './until';
import type { World } from './world';

/** A gRPC message of no bytes, which is OTLP's answer when all went well. */
const EMPTY_GRPC_MESSAGE = Buffer.alloc(5);

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OpenTelemetry's exports on loopback, and keeps them as they came. */
export async function startCollector(protocol: 'grpc' | 'http/protobuf' | 'http/json' = 'http/json') {
  const exports: { path: string; type: string; body: Buffer }[] = [];
  const server = (protocol === 'grpc' ? createHttp2Server : createServer)(async (request, response) => {
    // A service that is killed leaves its export half sent.
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    exports.push({ path: request.url, type: request.headers['content-type'], body });
    if (protocol !== 'grpc') return void response.end();
    response.setHeader('content-type', 'application/grpc');
    response.addTrailers({ 'grpc-status': '0' });
    response.end(EMPTY_GRPC_MESSAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    /** The settings that make a service export here, and soon. */
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_BSP_SCHEDULE_DELAY: '100',
    },
    exports,
    /** All that has come, so that it can be searched as text. */
    content: () => Buffer.concat(exports.map(({ body }) => body)).toString(),
    /** The spans in the order in which they began. Only http/json can be read in this way. */
    spans: () =>
      exports
        .flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans)
        .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans))
        .map((span) => ({ ...span, attributes: attributesOf(span) }))
        .sort((a, b) => Number(BigInt(a.startTimeUnixNano) - BigInt(b.startTimeUnixNano))),
    stop: () => void server.close(),
  };
}

export type Collector = Awaited<ReturnType<typeof startCollector>>;

/** Gives the exports as text, once every span that has ended is among them. Spans leave in the order in which they end. */
export async function allSpansSoFar(world: World, collector: Collector) {
  const markers = () => collector.spans().filter(({ name }) => name === 'PUT').length;
  const before = markers();
  await world.drift('/marker', undefined, { method: 'PUT' });
  await until(() => markers() > before);
  return collector.content();
}
