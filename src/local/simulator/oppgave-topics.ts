import { z } from 'zod';
import { resolveJournalpostId } from '../../domain/arbeidsflyt/common/journalpost-id';
import { asNavIdent, isOppgaveClosed } from '../../domain/arbeidsflyt/common/oppgave';
import { toOsloDateTime } from '../../domain/dates';
import { parseBehandlingHendelse } from '../../ingest/arbeidsflyt/behandling-hendelse';
import { parseJournalpostHendelse } from '../../ingest/arbeidsflyt/journalpost-hendelse';
import { parseJsonBytes } from '../../ingest/json';
import type { SimPopulation } from './folk';
import type { SimOppgaveStore, SimOppgave } from './oppgave';
import type { OutgoingKafkaRecord } from './producer';
import { updateSimulatorFromBehandling } from './soknader';
import type { SimulatorState } from './state';

export type ArbeidsflytTopicNames = Record<
  'journalpost' | 'behandling' | 'hendelse' | 'opprettet' | 'endret',
  string[]
>;

/** Today's event: no journalpost, status or aktørId, and times as arrays. */
export function toNestedOppgaveEvent(oppgave: SimOppgave): object {
  const { id, versjon, status, tema, oppgavetype, tildeltEnhetsnr, tilordnetRessurs, aktoerId } = oppgave;
  const time = oppgave.endretTidspunkt ?? oppgave.opprettetTidspunkt;
  const { year, month, day, hour, minute, second, millisecond } = toOsloDateTime(
    time ? new Date(time) : new Date(),
  );
  const what = isOppgaveClosed(oppgave) ? status : versjon === 1 ? 'OPPRETTET' : 'ENDRET';
  return {
    hendelse: {
      hendelsestype: `OPPGAVE_${what}`,
      tidspunkt: [year, month, day, hour, minute, second, millisecond * 1e6],
    },
    utfortAv: asNavIdent(oppgave.endretAv) ? { navIdent: oppgave.endretAv } : null,
    oppgave: {
      oppgaveId: id,
      versjon,
      tilordning: { enhetsnr: tildeltEnhetsnr ?? null, navIdent: tilordnetRessurs ?? null },
      kategorisering: { tema, oppgavetype, prioritet: 'HOY' },
      bruker: aktoerId ? { ident: aktoerId.slice(2), identType: 'FOLKEREGISTERIDENT' } : null,
    },
  };
}

/** What Oppgave publishes after a write: on the nested topic if there is one, and otherwise on a flat one. */
export function kafkaRecordForOppgave(
  oppgave: SimOppgave,
  topics: ArbeidsflytTopicNames,
): { topic?: string; record: OutgoingKafkaRecord } {
  const key = Buffer.alloc(8);
  key.writeBigInt64BE(BigInt(oppgave.id));
  const [nested] = topics.hendelse;
  const [flat] = oppgave.versjon === 1 ? topics.opprettet : topics.endret;
  return {
    topic: nested ?? flat,
    record: { key, value: JSON.stringify(nested ? toNestedOppgaveEvent(oppgave) : oppgave) },
  };
}

const flatEvent = z.looseObject({
  id: z.int(),
  versjon: z.int(),
  ident: z.object({ identType: z.string(), verdi: z.string() }).nullish(),
});

/** Makes true what a developer's message claims: a journalpost's or søknad's state, or an oppgave that is new or newer. */
export function updateSimulatorFromMessage(
  topic: string,
  value: Buffer,
  topics: ArbeidsflytTopicNames,
  {
    state: { bidrag, soknader },
    oppgaver,
    folk,
  }: { state: SimulatorState; oppgaver: SimOppgaveStore; folk: SimPopulation },
): void {
  try {
    const json = parseJsonBytes(value);
    if (topics.behandling.includes(topic)) {
      updateSimulatorFromBehandling(parseBehandlingHendelse(json).melding, soknader, () => folk.put().fnr);
      return;
    }
    if (!topics.journalpost.includes(topic)) {
      const { ident, ...fields } = flatEvent.parse(json);
      const aktoer = ident?.identType === 'AKTOERID' && { aktoerId: ident.verdi };
      const known = oppgaver.get(fields.id);
      if (fields.versjon > (known?.versjon ?? 0)) oppgaver.put({ ...known, ...aktoer, ...fields });
      return;
    }
    const { id, melding } = parseJournalpostHendelse(json);
    const postId = resolveJournalpostId(id, new Set(), 'journalpost');
    if (!postId) return;
    const post = (bidrag.journalposter[postId] ??= {});
    post.status = melding.fakta.status ?? post.status;
    post.fagomrade = melding.fakta.tema ?? post.fagomrade ?? 'BID';
    post.journalforendeEnhet = melding.fakta.enhet ?? post.journalforendeEnhet;
    const { gjelder } = melding.fakta;
    if (gjelder) post.gjelderAktor = { ident: 'fnr' in gjelder ? gjelder.fnr : gjelder.aktoerId };
  } catch {
    // A message that cannot be read claims nothing.
  }
}
