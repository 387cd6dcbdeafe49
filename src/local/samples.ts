import { randomUUID } from 'node:crypto';
import type { AbonnentSettings } from '../config/abonnent';
import type { Endringstype, HendelseType } from '../domain/abonnent/hendelse';
import { addMilliseconds } from '../domain/abonnent/waiting';
import { dateInOslo, toOsloDateTime } from '../domain/dates';
import { createIdentHasher } from '../store/abonnent/ident-hash';
import { insertHendelser } from '../store/abonnent/intake';
import type { Sql } from '../store/database';
import type { Simulator } from './simulator';
import { applySimPersonChange, type SimPersonChangeRequest } from './simulator/leesah-requests';

const DAY_MS = 86_400_000;

/** The one in the simulator whom Tilgangsmaskinen refuses. */
export const PROTECTED_SAMPLE_FNR = '06418510070';

/** What it takes to send person events through the local service. */
export interface SampleEventContext {
  simulator: Simulator;
  sql: Sql;
  settings: AbonnentSettings;
}

/** A sample of a person event, with a hold of its own, since the local service by default holds nothing. */
interface HeldEvent {
  hendelseId: string;
  type: HendelseType;
  request: SimPersonChangeRequest & { endringstype: Endringstype };
  holdMs: number;
  /** The first line of the event's timeline. */
  text: string;
}

/**
 * Stores the events with their holds, and then publishes them. Each record arrives as its row's duplicate, and starts
 * the workflow. So no event can go ahead before all of them are stored, however slow the machine is.
 */
async function publishHeld(
  { simulator, sql, settings }: SampleEventContext,
  events: HeldEvent[],
): Promise<void> {
  const now = new Date();
  const records = [];
  for (const { hendelseId, type, request, holdMs, text } of events) {
    const record = { ...applySimPersonChange(simulator.folk, request), hendelseId };
    const { endringstype, tidligereHendelseId = null } = request;
    const { personidenter } = record;
    const dato = endringstype === 'ANNULLERT' ? null : dateInOslo(now);
    const row = {
      hendelse: { hendelseId, type, endringstype, tidligereHendelseId, opprettet: now, personidenter, dato },
      offset: 0,
      personHashes: createIdentHasher(settings.IDENT_HASH_KEY)(personidenter),
      isOnlyLink: false,
      nesteKjoering: addMilliseconds(now, holdMs),
      venterPaa: 'FORSINKELSE' as const,
      tekst: text,
    };
    await insertHendelser(sql, [row], now);
    records.push(record);
  }
  for (const record of records) await simulator.leesah.publish(record);
}

const briefly = { holdMs: 2000, text: 'Received, and held for two seconds' };

const deathOf = (fnr: string): Pick<HeldEvent, 'hendelseId' | 'type' | 'request'> => ({
  hendelseId: randomUUID(),
  type: 'DOED',
  request: { type: 'dødshendelse', endringstype: 'OPPRETTET', fnr, doedsdato: dateInOslo(new Date()) },
});

/** Gives the birth's id. */
export async function sendSampleBirth(register: SampleEventContext): Promise<string> {
  const { folk } = register.simulator;
  const [hendelseId, fnrMor, fnrFar, foedselsdato] = [
    randomUUID(),
    folk.newFnr(),
    folk.newFnr(),
    dateInOslo(new Date()),
  ];
  const request = {
    type: 'fødselshendelse',
    endringstype: 'OPPRETTET',
    fnrMor,
    fnrFar,
    foedselsdato,
  } as const;
  await publishHeld(register, [{ hendelseId, type: 'FOEDSEL', request, ...briefly }]);
  return hendelseId;
}

export async function sendSampleAnnulledDeath(
  register: SampleEventContext,
): Promise<{ death: string; annulment: string }> {
  const fnr = register.simulator.folk.newFnr();
  const death = { ...deathOf(fnr), ...briefly };
  const annulment: HeldEvent = {
    ...death,
    hendelseId: randomUUID(),
    request: { type: 'dødshendelse', endringstype: 'ANNULLERT', fnr, tidligereHendelseId: death.hendelseId },
  };
  await publishHeld(register, [death, annulment]);
  return { death: death.hendelseId, annulment: annulment.hendelseId };
}

/** Sees to it that one event is asleep, for a developer to look at and to send on. Gives its id. */
export async function holdSampleDeath(register: SampleEventContext): Promise<string> {
  const [held] = await register.sql<{ hendelse_id: string }>(
    "SELECT hendelse_id FROM inngaaende_hendelse WHERE venter_paa = 'FORSINKELSE' AND neste_kjoering > $1 LIMIT 1",
    [addMilliseconds(new Date(), DAY_MS / 24)],
  );
  if (held) return held.hendelse_id;
  const death = deathOf(register.simulator.folk.newFnr());
  await publishHeld(register, [{ ...death, holdMs: DAY_MS, text: 'A sample, held for a day' }]);
  return death.hendelseId;
}

export const sampleJournalpost = (journalpostId: string, fnr: string): string =>
  JSON.stringify({ journalpostId, fnr, tema: 'BID', status: 'MOTTATT', enhet: '4806' });

export async function sendSampleJournalpost(
  { folk, producer, state }: Simulator,
  topic: string,
): Promise<string> {
  const id = `JOARK-${900_000_000 + Object.keys(state.bidrag.journalposter).length}`;
  await producer.send(topic, [{ key: id, value: sampleJournalpost(id, folk.newFnr()) }]);
  return id;
}

export async function sendSampleBehandling(
  { folk, producer, state }: Simulator,
  topic: string,
): Promise<void> {
  const n = Object.keys(state.soknader.soknader).length;
  const [søknadsid, behandlingsid, now] = [50_000_001 + n, 7001 + n, new Date()];
  const tidspunkt = toOsloDateTime(now).toFormat("yyyy-MM-dd'T'HH:mm:ss");
  const linje = {
    saksnummer: String(2_600_001 + n),
    søknadsid,
    ident: folk.put().fnr,
    stønadstype: 'BIDRAG',
  };
  const value = JSON.stringify({
    type: 'OPPRETTET',
    status: 'UNDER_BEHANDLING',
    vedtakstype: 'ENDRING',
    opprettetTidspunkt: tidspunkt,
    endretTidspunkt: tidspunkt,
    mottattDato: dateInOslo(now),
    behandlingsid,
    søknadsid,
    behandlerEnhet: '4806',
    sporingsdata: { brukerident: 'Z990001', enhetsnummer: '4806' },
    barn: [{ ...linje, behandlerEnhet: '4806', søktAv: 'BIDRAGSMOTTAKER' }],
  });
  await producer.send(topic, [{ key: String(søknadsid), value }]);
}
