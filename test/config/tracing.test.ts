import { traceExportProtocol, tracingSettingsSchema } from '../../src/config/tracing';

const OTEL_EXPORTER_OTLP_ENDPOINT = 'http://collector.example:4317';

test.each([
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT }, 'http/protobuf'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector.example:4317', OTEL_EXPORTER_OTLP_PROTOCOL: 'gRPC' }, 'grpc'],
  [
    { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://a.example', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'grpc' },
    'grpc',
  ],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_SDK_DISABLED: 'true' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_TRACES_EXPORTER: 'none' }, undefined],
])('%j export by %s', (env, protocol) => {
  expect(traceExportProtocol(tracingSettingsSchema.parse(env))).toBe(protocol);
});

test.each([
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector', 'must be an http or https address, or host:port for gRPC'],
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'thrift', 'must be grpc, http/protobuf or http/json'],
])('%s=%s is refused', (name, value, message) => {
  expect(tracingSettingsSchema.shape[name].safeParse(value).error.issues).toMatchObject([{ message }]);
});
