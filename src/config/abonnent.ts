import { DateTime } from 'luxon';
import { z } from 'zod';
import type { OpeningHoursCalendar } from '../domain/abonnent/aapningstid';
import * as v from './values';

const aapningstid = v.parsedSetting('alltid, or a span within one day such as 06:30-23:30', (value) => {
  if (value.toLowerCase() === 'alltid') return 'alltid';
  const [, fra, til] = /^([0-2]\d:[0-5]\d)\s*[-–]\s*([0-2]\d:[0-5]\d)$/.exec(value) ?? [];
  return fra && til && fra < til && til <= '24:00' ? { fra, til } : undefined;
}) satisfies z.ZodType<OpeningHoursCalendar['aapningstid']>;

const closedDay = v.parsedSetting('a list of MM-DD or YYYY-MM-DD', (value) => {
  const inLeapYear = value.length === 5 ? `2024-${value}` : value;
  return DateTime.fromFormat(inLeapYear, 'yyyy-MM-dd').isValid ? value : undefined;
});

export const abonnentSettingsSchema = z.object({
  TOPIC_LEESAH: v.topic.default('pdl.leesah-v1'),
  KAFKA_SCHEMA_REGISTRY: v.parsedSetting('an http or https address, or vtp', (value) =>
    value.toLowerCase() === 'vtp' ? 'vtp' : v.url.safeParse(value).data,
  ),
  KAFKA_SCHEMA_REGISTRY_USER: v.text.optional(),
  KAFKA_SCHEMA_REGISTRY_PASSWORD: v.text.optional(),
  PDL_URL: v.url,
  PDL_SCOPE: v.tokenScope,
  PDL_MAX_PER_SECOND: v.callsPerSecond.default(20),
  FPSAK_URL: v.url,
  FPSAK_SCOPE: v.tokenScope,
  FPSAK_MAX_PER_SECOND: v.callsPerSecond.default(5),
  FORSINKELSE: v.duration('PT0S', 'P30D').prefault('PT1H'),
  AAPNINGSTID: aapningstid.prefault('06:30-23:30'),
  STENGTE_DAGER: v.commaList(closedDay).prefault('12-31'),
  PDL_RETRY_INTERVAL: v.duration('PT0.1S', 'P30D').prefault('PT4H'),
  PDL_RETRY_WINDOW: v.duration('PT0S', 'P365D').prefault('P7D'),
  IDENT_HASH_KEY: v.text.min(32, 'must have 32 characters or more'),
});

export type AbonnentSettings = z.output<typeof abonnentSettingsSchema>;
