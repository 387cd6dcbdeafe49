// Traces show what one event did and how long each step took. Every span is made by hand, from ids and codes,
// because OpenTelemetry's automatic instrumentation records URLs and Kafka keys, which can name a person.
import {
  ROOT_CONTEXT,
  type Span,
  type SpanOptions,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import type { OtlpProtocol } from './otlp';
import { currentWorkContext, type WorkContext } from './work';

let tracer: Tracer | undefined;

/** Exports spans from now on, and returns the function that stops. The SDK is not loaded until this is called. */
export async function startTracing(protocol: OtlpProtocol): Promise<() => Promise<void>> {
  const { otlpTracer } = await import('./otlp.js');
  const otlp = await otlpTracer(protocol);
  tracer = otlp.tracer;
  return otlp.stop;
}

/** Runs a task as part of a piece of work. If tracing is on, the task gets a span that lasts as long as it does. */
export function runInSpan<T>(
  work: WorkContext,
  name: string,
  options: SpanOptions,
  task: (span?: Span) => Promise<T>,
): Promise<T> {
  const inner = { ...work };
  return currentWorkContext.run(inner, () => {
    if (!tracer) return task();
    const parent = work.span ? trace.setSpan(ROOT_CONTEXT, work.span) : ROOT_CONTEXT;
    const span = tracer.startSpan(name, options, parent).setAttribute('hendelsesflyt.id', work.callId);
    inner.span = span;
    return task(span).finally(() => span.end());
  });
}

/** Takes a code and never an error, whose message may quote a person. */
export function markSpanFailed(span: Span | undefined, code: string): void {
  span?.setAttribute('error.type', code).setStatus({ code: SpanStatusCode.ERROR, message: code });
}

/** The W3C header with which another service adds its own spans to ours. */
export function traceHeaders(span: Span | undefined): { traceparent?: string } {
  if (!span) return {};
  const { traceId, spanId, traceFlags } = span.spanContext();
  return { traceparent: `00-${traceId}-${spanId}-0${traceFlags}` };
}
