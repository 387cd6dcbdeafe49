import { DateTime } from 'luxon';
import { OSLO_TIME_ZONE } from '../../dates';

/** An instant in milliseconds. */
export type EpochMillis = number;

/** Stands for a time that we do not know, and that is to count as earlier than any order. */
export const UNKNOWN_EARLY_TIME: EpochMillis = 0;

/** Reads ISO text, or Jackson's `[2026, 3, 2, 9, 15, 7, nanoseconds]`. Without a zone, it is the time in Oslo. */
export function parseEpochMillis(value: unknown): EpochMillis | undefined {
  if (typeof value === 'string') return millis(DateTime.fromISO(value.trim(), { zone: OSLO_TIME_ZONE }));
  if (!Array.isArray(value) || value.length < 5 || !value.every(Number.isInteger)) return undefined;
  const [year, month, day, hour, minute, second = 0, nanos = 0] = value as number[];
  const millisecond = Math.floor(nanos / 1e6);
  return millis(
    DateTime.fromObject({ year, month, day, hour, minute, second, millisecond }, { zone: OSLO_TIME_ZONE }),
  );
}

export const DAY_MS = 86_400_000;

/** Reading a topic from its beginning must not make work of years of old messages. */
export const isLongBeforeFirstStart = (tid: EpochMillis, firstStart: Date | EpochMillis | null): boolean =>
  tid < Number(firstStart) - 30 * DAY_MS;

const millis = (time: DateTime): EpochMillis | undefined => (time.isValid ? time.toMillis() : undefined);
