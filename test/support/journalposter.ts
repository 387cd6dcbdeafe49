import { isOpenJfr } from '../../src/domain/arbeidsflyt/common/oppgave';
import type { Simulator } from '../../src/local/simulator';

export const AKTOER = '9915812650189';
export const SPORING = {
  correlationId: 'c-1',
  brukerident: 'Z990001',
  saksbehandlersNavn: 'Test Testesen',
  enhetsnummer: '4833',
};

/** A mottatt event, unless `fields` say otherwise. bidrag-dokument is made to agree with it. */
export function journalpostEvent(
  { state }: Simulator,
  journalpostId: string,
  fields: Record<string, unknown> = {},
) {
  const event = {
    journalpostId,
    aktorId: AKTOER,
    tema: 'BID',
    status: 'MOTTATT',
    enhet: '4833',
    sporing: SPORING,
    ...fields,
  };
  const known = state.bidrag.journalposter[journalpostId];
  const ident = event.aktorId || (fields.fnr as string | undefined);
  state.bidrag.journalposter[journalpostId] = {
    status: event.status ?? known?.status,
    fagomrade: event.tema ?? known?.fagomrade,
    journalforendeEnhet: event.enhet ?? known?.journalforendeEnhet,
    gjelderAktor: ident ? { ident } : known?.gjelderAktor,
  };
  return event;
}

/** The oppgaver that name the post, as we would write it. */
export const oppgaverOf = (sim: Simulator, id: string) =>
  sim.oppgaver.all().filter(({ journalpostId }) => journalpostId === id.replace('JOARK-', ''));

export const openJfr = (sim: Simulator, id: string) => oppgaverOf(sim, id).filter(isOpenJfr);

/** The fields that make an event ask for a BEH_SAK in each sak. */
export const journalfoering = (sakstilknytninger: string[], fields = {}) => ({
  status: 'JOURNALFØRT',
  hendelseType: 'JOURNALFORING',
  tittel: 'Søknad',
  dokumentDato: '2026-02-27',
  sakstilknytninger,
  ...fields,
});

export const behSaker = (sim: Simulator, sak: string) =>
  sim.oppgaver.all().filter(({ saksreferanse }) => saksreferanse === sak);
