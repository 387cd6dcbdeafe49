// Sets up OpenTelemetry's SDK. The SDK reads the collector's address and the other `OTEL_` settings itself.
import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { diag, DiagLogLevel, type Tracer } from '@opentelemetry/api';
import { setGlobalErrorHandler } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, RandomIdGenerator } from '@opentelemetry/sdk-trace-base';
import { log } from './log';
import { currentOrNewWorkContext, currentWorkContext } from './work';

/** How long a service that is stopping waits for the collector to take its last spans. */
const LAST_EXPORT_MS = 1000;

const EXPORTERS = {
  grpc: () => import('@opentelemetry/exporter-trace-otlp-grpc'),
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

export type OtlpProtocol = keyof typeof EXPORTERS;

/** The same work gets the same trace on every replica and after any wait, with nothing passed through Temporal. */
const traceIdOfCurrentWork = (): string =>
  createHash('sha256').update(currentOrNewWorkContext().callId).digest('hex').slice(0, 32);

/** Logs without a work's id. An export would otherwise get the id of whichever work ended the first span in its batch. */
function warn(message: string, cause?: string): void {
  currentWorkContext.exit(() => log.warn({ source: 'opentelemetry', cause }, message));
}

function warnOfLostSpans(error: unknown): void {
  const { code, message } = error as NodeJS.ErrnoException;
  warn('Spans could not be exported', message || code);
}

export async function otlpTracer(
  protocol: OtlpProtocol,
): Promise<{ tracer: Tracer; stop: () => Promise<void> }> {
  const tell = (message: string): void => warn(message);
  diag.setLogger(
    { error: tell, warn: tell, info: tell, debug: tell, verbose: tell },
    { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true },
  );
  setGlobalErrorHandler(warnOfLostSpans);

  const { OTLPTraceExporter } = await EXPORTERS[protocol]();
  const { generateSpanId } = new RandomIdGenerator();
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'hendelsesflyt' }))
      .merge(detectResources({ detectors: [envDetector] })),
    idGenerator: { generateSpanId, generateTraceId: traceIdOfCurrentWork },
    // This processor exports in the background, and drops spans when its queue is full, so no work waits for the collector.
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  return {
    tracer: provider.getTracer('hendelsesflyt'),
    stop: () => Promise.race([provider.shutdown().catch(warnOfLostSpans), setTimeout(LAST_EXPORT_MS)]),
  };
}
