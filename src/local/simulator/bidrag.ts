import express, { type Router } from 'express';
import { z } from 'zod';

export interface SimJournalpost {
  status?: string;
  fagomrade?: string;
  journalforendeEnhet?: string;
  /** A fødselsnummer, an aktørId or an orgnr. */
  gjelderAktor?: { ident: string };
}

export interface SimBidragState {
  /** By prefixed id. */
  journalposter: Record<string, SimJournalpost>;
  /** Any other person has the aktørId 99 and their number. */
  ukjentePersoner: string[];
  /** By aktørId. Anyone else belongs to 4806. */
  arbeidsfordeling: Record<string, string>;
  nedlagteEnheter: string[];
  /** NAVidents that may not see tema FAR. */
  utenFarskap: string[];
  /** NAVidents that Oppgave refuses as an assignee. */
  utenEnhetstilgang?: string[];
  /** NAVidents that Entra ID no longer knows. */
  sluttet?: string[];
}

const JOURNALFOERENDE = ['2103', '4806', '4812', '4817', '4833', '4865'];

const digits = z.string().regex(/^\d+$/);

/** The four Bidrag services, by name. `catchUp` is awaited before bidrag-dokument answers. */
export function simulateBidrag(state: SimBidragState, catchUp: () => Promise<void>): Record<string, Router> {
  const enhet = (nummer: string): object => ({
    nummer,
    navn: `NAV Test ${nummer}`,
    status: state.nedlagteEnheter.includes(nummer) ? 'NEDLAGT' : 'AKTIV',
  });

  return {
    'bidrag-person': express.Router().post('/bidrag-person/informasjon', ({ body }, response) => {
      const { ident } = z.strictObject({ ident: digits.length(11) }).parse(body);
      if (state.ukjentePersoner.includes(ident)) response.sendStatus(204);
      else response.json({ ident, aktørId: `99${ident}` });
    }),

    'bidrag-organisasjon': express
      .Router()
      .post('/arbeidsfordeling/enhet/geografisktilknytning', ({ body }, response) => {
        const behandlingstema = z
          .string()
          .regex(/^ab\d{4}$/)
          .nullable();
        const { ident } = z
          .strictObject({ ident: digits, tema: z.literal('BID'), behandlingstema })
          .parse(body);
        response.json(enhet(state.arbeidsfordeling[ident] ?? '4806'));
      })
      .get('/arbeidsfordeling/enhetsliste/journalforende', (_, response) =>
        response.json(JOURNALFOERENDE.map(enhet)),
      )
      .get('/saksbehandler/info/:ident', ({ params }, response) => {
        const ident = z
          .string()
          .regex(/^[A-Z]\d{6}$/)
          .parse(params.ident);
        if (state.sluttet?.includes(ident)) response.sendStatus(500);
        else response.json({ ident, navn: `Saksbehandler ${ident.slice(-2)}` });
      })
      .get('/enhet/info/:nummer', ({ params }, response) => response.json(enhet(params.nummer))),

    'bidrag-dokument': express.Router().get('/bidrag-dokument/journal/:id', async ({ params }, response) => {
      const journalpostId = z
        .string()
        .regex(/^(BID|JOARK)-\d+$/)
        .parse(params.id);
      await catchUp();
      const journalpost = state.journalposter[journalpostId];
      if (journalpost)
        response.json({
          journalpost: { journalpostId, gjelderIdent: null, ...journalpost },
          sakstilknytninger: [],
        });
      else response.sendStatus(404);
    }),

    'bidrag-tilgangskontroll': express.Router().post('/v2/api/tilgang/tema', ({ body }, response) => {
      const { tema, navIdent } = z
        .strictObject({ tema: z.enum(['BID', 'FAR']), navIdent: z.string() })
        .parse(body);
      if (state.sluttet?.includes(navIdent)) response.sendStatus(500);
      else
        response.json({ harTilgang: tema === 'BID' || !state.utenFarskap.includes(navIdent), detaljer: [] });
    }),
  };
}
