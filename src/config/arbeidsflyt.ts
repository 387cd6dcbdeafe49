import { z } from 'zod';
import * as v from './values';

/** Fagpost, two special enheter and the klage offices. */
const UNNTATTE_ENHETER = '2950,2990,2830,4200,4250,4251,4252,4253,4254,4291,4293,4294,4295';

const OPPGAVE_TOPICS = ['TOPIC_OPPGAVE_HENDELSE', 'TOPIC_OPPGAVE_OPPRETTET', 'TOPIC_OPPGAVE_ENDRET'];

export const arbeidsflytSettingsSchema = z.object({
  TOPIC_JOURNALPOST: v.nonEmptyList(v.topic).prefault('bidrag.journalpost'),
  TOPIC_OPPGAVE_HENDELSE: v.commaList(v.topic).default([]),
  TOPIC_OPPGAVE_OPPRETTET: v.commaList(v.topic).default([]),
  TOPIC_OPPGAVE_ENDRET: v.commaList(v.topic).default([]),
  TOPIC_BEHANDLING: v.commaList(v.topic).default([]),
  OPPGAVE_URL: v.url,
  OPPGAVE_SCOPE: v.tokenScope,
  OPPGAVE_MAX_PER_SECOND: v.callsPerSecond.default(20),
  BIDRAG_PERSON_URL: v.url,
  BIDRAG_PERSON_SCOPE: v.tokenScope,
  BIDRAG_ORGANISASJON_URL: v.url,
  BIDRAG_ORGANISASJON_SCOPE: v.tokenScope,
  BIDRAG_DOKUMENT_URL: v.url,
  BIDRAG_DOKUMENT_SCOPE: v.tokenScope,
  BIDRAG_TILGANGSKONTROLL_URL: v.url,
  BIDRAG_TILGANGSKONTROLL_SCOPE: v.tokenScope,
  BIDRAG_BBM_URL: v.url.optional(),
  BIDRAG_BBM_SCOPE: v.tokenScope.optional(),
  BIDRAG_SAK_URL: v.url.optional(),
  BIDRAG_SAK_SCOPE: v.tokenScope.optional(),
  BIDRAG_BEHANDLING_URL: v.url.optional(),
  BIDRAG_BEHANDLING_SCOPE: v.tokenScope.optional(),
  UNNTATTE_ENHETER: v
    .commaList(v.text.regex(/^\d{4}$/, 'must list enheter of four digits'))
    .prefault(UNNTATTE_ENHETER),
  SHADOW_DELAY: v.duration('PT0S', 'P1D').prefault('PT2M'),
  KAFKA_MAX_RETRY: v.wholeNumberUpTo(1_000_000).default(15),
});

export type ArbeidsflytSettings = z.output<typeof arbeidsflytSettingsSchema>;

/** Without an oppgave topic no closed JFR is noticed. */
export function findMissingOppgaveTopic(env: Record<string, string>): string[] {
  const listed = OPPGAVE_TOPICS.flatMap((name) => v.commaList(v.text).parse(env[name] ?? ''));
  return listed.length === 0 ? [`${OPPGAVE_TOPICS.join(', ')}: at least one is needed`] : [];
}

export function findMissingBehandlingSettings(env: Record<string, string>): string[] {
  if (v.commaList(v.text).parse(env.TOPIC_BEHANDLING ?? '').length === 0) return [];
  return ['BBM', 'SAK', 'BEHANDLING']
    .flatMap((service) => [`BIDRAG_${service}_URL`, `BIDRAG_${service}_SCOPE`])
    .flatMap((name) => (env[name] ? [] : `${name} is missing, and TOPIC_BEHANDLING needs it`));
}

export type BidragServiceName =
  'PERSON' | 'ORGANISASJON' | 'DOKUMENT' | 'TILGANGSKONTROLL' | 'BBM' | 'SAK' | 'BEHANDLING';

/** A Bidrag service's name, URL and scope. The last three have them whenever TOPIC_BEHANDLING is set. */
export function bidragServiceAddress(
  settings: ArbeidsflytSettings,
  service: BidragServiceName,
): [string, string, string] {
  const name = `BIDRAG_${service}` as const;
  return [name, settings[`${name}_URL`] ?? '', settings[`${name}_SCOPE`] ?? ''];
}
