import { z } from 'zod';
import * as v from './values';

const endpoint = v.text.regex(
  /^(https?:\/\/[^\s/]\S*|[^\s/]+:\d{1,5})$/,
  'must be an http or https address, or host:port for gRPC',
);

const protocol = v.text
  .toLowerCase()
  .pipe(z.enum(['grpc', 'http/protobuf', 'http/json'], 'must be grpc, http/protobuf or http/json'));

/** Those of OpenTelemetry's standard settings that choose an exporter. Its SDK reads the others itself. */
export const tracingSettingsSchema = z.object({
  OTEL_EXPORTER_OTLP_ENDPOINT: endpoint.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint.optional(),
  OTEL_EXPORTER_OTLP_PROTOCOL: protocol.default('http/protobuf'),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: protocol.optional(),
  OTEL_TRACES_EXPORTER: v.text
    .toLowerCase()
    .pipe(z.enum(['otlp', 'none'], 'must be otlp or none'))
    .default('otlp'),
  OTEL_SDK_DISABLED: v.trueOrFalse.default(false),
});

/** The protocol by which traces are exported, or undefined when tracing is off. */
export function traceExportProtocol(
  settings: z.output<typeof tracingSettingsSchema>,
): z.output<typeof protocol> | undefined {
  const collector = settings.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? settings.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (!collector || settings.OTEL_SDK_DISABLED || settings.OTEL_TRACES_EXPORTER === 'none') return undefined;
  return settings.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? settings.OTEL_EXPORTER_OTLP_PROTOCOL;
}
