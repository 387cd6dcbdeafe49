import { isOppgaveClosed } from '../../src/domain/arbeidsflyt/common/oppgave';
import { parseBehandlingHendelse } from '../../src/ingest/arbeidsflyt/behandling-hendelse';
import type { Simulator } from '../../src/local/simulator';
import { updateSimulatorFromBehandling } from '../../src/local/simulator/soknader';

export const BARN = '15412650015';
export const ENDED = { type: 'AVSLUTTET', status: 'VEDTAK_FATTET' };
export const FORDELING = { opprettetAvSaksbehandler: 'Z990003', opprettetAvEnhet: '4812' };

/** Søknad n lies in sak n, unless `fields` say otherwise. */
export const linje = (søknadsid: number, fields = {}) => ({
  saksnummer: String(søknadsid),
  søknadsid,
  ident: BARN,
  behandlerEnhet: '4806',
  behandlingstype: 'ENDRING',
  behandlingstema: 'BIDRAG',
  stønadstype: 'BIDRAG',
  status: 'UNDER_BEHANDLING',
  medInnkreving: true,
  søktAv: 'BIDRAGSMOTTAKER',
  ...fields,
});

/** A message about open work on søknad n in behandling n, unless `fields` say otherwise. */
export const behandlingMessage = (søknadsid: number, fields: Record<string, unknown> = {}) => ({
  type: 'ENDRET',
  status: 'UNDER_BEHANDLING',
  vedtakstype: 'ENDRING',
  opprettetTidspunkt: '2020-03-02T09:15:00',
  endretTidspunkt: '2020-03-02T09:15:04',
  mottattDato: '2026-02-27',
  behandlingsid: søknadsid,
  søknadsid,
  behandlerEnhet: '4806',
  sporingsdata: {
    correlationId: 'c-1',
    brukerident: 'Z990001',
    saksbehandlersNavn: 'Kari Test',
    enhetsnummer: '4806',
  },
  barn: [linje(søknadsid)],
  ...fields,
});

/** The same, and the simulated services are made to agree with it. */
export function behandlingEvent(sim: Simulator, søknadsid: number, fields: Record<string, unknown> = {}) {
  const event = behandlingMessage(søknadsid, fields);
  updateSimulatorFromBehandling(
    parseBehandlingHendelse(event).melding,
    sim.state.soknader,
    () => sim.folk.put().fnr,
  );
  return event;
}

export const soknadsoppgaver = (sim: Simulator, søknadsid: number) =>
  sim.oppgaver.all().filter(({ metadata }) => metadata?.SOKNAD_ID === String(søknadsid));

export const openFor = (sim: Simulator, søknadsid: number) =>
  soknadsoppgaver(sim, søknadsid).filter((oppgave) => !isOppgaveClosed(oppgave));
