import { SpanKind } from '@opentelemetry/api';
import { safeErrorMessage } from '../runtime/failure';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import { markSpanFailed, runInSpan, traceHeaders } from '../telemetry/tracing';
import type { WorkContext } from '../telemetry/work';

/** All that is told of a call. Its address and its body are left out, since they can name a person. */
interface CallName {
  service: string;
  operation: string;
  method: string;
}

/** Makes one outgoing call, and gives it a log line, a span and a place in the metrics. */
export function logAndMeasureOutgoingCall<Answer extends { status: number }>(
  work: WorkContext,
  { service, operation, method }: CallName,
  call: (headers: Record<string, string>) => Promise<Answer>,
): Promise<Answer> {
  const attributes = { 'peer.service': service, 'http.request.method': method };
  return runInSpan(work, `${service} ${operation}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    const stopTimer = metrics.outgoing.startTimer({ service, operation });
    function report(result: string, outcome: { status: number | null; cause?: string }): void {
      const ms = Math.round(stopTimer({ result }) * 1000);
      log.info({ service, operation, ...outcome, ms }, 'Outgoing call');
    }

    try {
      const answer = await call(traceHeaders(span));
      const { status } = answer;
      report(`${Math.floor(status / 100)}xx`, { status });
      span?.setAttribute('http.response.status_code', status);
      if (status >= 400) markSpanFailed(span, String(status));
      return answer;
    } catch (error) {
      const cause = safeErrorMessage(error);
      report(cause.endsWith('_TIMEOUT') ? 'timeout' : 'error', { status: null, cause });
      markSpanFailed(span, cause);
      throw error;
    }
  });
}
