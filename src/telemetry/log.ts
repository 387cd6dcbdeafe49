import pino, { type DestinationStream } from 'pino';
import { currentWorkContext } from './work';

let destination: DestinationStream = process.stdout;

/** Writes JSON lines. Log only ids and codes, and pass an error through `explain`, since its message may quote a person. */
export const log = pino(
  {
    base: null,
    messageKey: 'message',
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    mixin() {
      const { callId, correlationId, span } = currentWorkContext.getStore() ?? {};
      const { traceId, spanId } = span?.spanContext() ?? {};
      return { callId, correlationId, trace_id: traceId, span_id: spanId };
    },
  },
  { write: (line) => destination.write(line) },
);

export function setLogDestination(stream: DestinationStream): void {
  destination = stream;
}
