import { createWriteStream } from 'node:fs';
import { setLogDestination } from '../telemetry/log';

const REPEAT_AFTER_MS = 30_000;

/** Sends the service's JSON log to a file, and shows only its warnings and errors. */
export function logToFile(path: string): void {
  const file = createWriteStream(path);
  // What is retried fails in the same way every two seconds.
  const shownAt = new Map<string, number>();
  setLogDestination({
    write(line) {
      file.write(line);
      const { level, message, topic, cause, source } = JSON.parse(line) as Record<string, string | undefined>;
      // The libraries complain of ordinary things, such as a group that rebalances.
      if (level === 'info' || source) return;
      const text = [message, topic, cause].filter(Boolean).join(': ');
      if (Date.now() - (shownAt.get(text) ?? 0) < REPEAT_AFTER_MS) return;
      shownAt.set(text, Date.now());
      console.log(`  ! ${text}`);
    },
  });
}
