// This folder has arbeidsflyt's clients: one for Oppgave, and those that ask Bidrag's services about posts, people,
// enheter and søknader.

import { z } from 'zod';
import { parseEnhet } from '../../domain/arbeidsflyt/common/enhet';
import type { BidragLookUps } from '../../domain/arbeidsflyt/common/look-ups';
import type { GjelderIdent } from '../../domain/arbeidsflyt/common/messages';
import { parseJournalpostStatus } from '../../domain/arbeidsflyt/journalpost/status';
import { isAktoerId, isPersonIdent } from '../../domain/ident';
import { metrics } from '../../telemetry/metrics';
import type { HttpClient, HttpReply, OutgoingHttpRequest } from '../http';
import { optionalTextSchema } from './fields';

const enhet = z
  .object({ nummer: optionalTextSchema, enhetIdent: optionalTextSchema, status: optionalTextSchema })
  .transform(({ nummer, enhetIdent, status }) => ({ nummer: parseEnhet(nummer ?? enhetIdent), status }));

const journal = z.object({
  journalpost: z.object({
    status: optionalTextSchema,
    journalstatus: optionalTextSchema,
    fagomrade: optionalTextSchema.refine((tema) => /^\w{0,20}$/.test(tema ?? '')),
    journalforendeEnhet: optionalTextSchema,
    gjelderAktor: z.object({ ident: optionalTextSchema }).nullish(),
  }),
});

/** A post's gjelder is the person that it concerns, so an organisation's number gives none. */
function toGjelder(ident = ''): GjelderIdent | undefined {
  if (isAktoerId(ident)) return { aktoerId: ident };
  return isPersonIdent(ident) ? { fnr: ident } : undefined;
}

/** These statuses tell of our access or of the service's load, and say nothing about the person. */
const OUTAGES = [401, 403, 408, 429];
const REFUSALS = [403, 404];

/** Sends each request once. A failure is remembered too, so that a service that is down is waited for once. */
export function memoiseHttpRequests(
  service: string,
  http: HttpClient,
  refusals = REFUSALS,
): (request: OutgoingHttpRequest) => Promise<HttpReply> {
  async function send(request: OutgoingHttpRequest): Promise<HttpReply> {
    const reply = await http(request);
    // A wrong address or a missing access policy looks like any other 404 or 403, except in their share of all.
    metrics.bidragAnswers.inc({ service, result: 'refused' }, Number(refusals.includes(reply.status)));
    metrics.bidragAnswers.inc({ service, result: 'found' }, Number(reply.status < 300));
    return reply;
  }
  const replies = new Map<string, Promise<HttpReply>>();
  return (request) => {
    const key = JSON.stringify(request);
    const reply = replies.get(key) ?? send(request);
    replies.set(key, reply);
    return reply;
  };
}

export type BidragHttpClients = Record<'person' | 'organisasjon' | 'dokument' | 'tilgang', HttpClient>;

/** Answers one decision's questions from the four services. When a refusal is taken as an answer, a remark says so. */
export function createBidragLookUps(http: BidragHttpClients, remarks = new Set<string>()): BidragLookUps {
  const person = memoiseHttpRequests('BIDRAG_PERSON', http.person);
  const organisasjon = memoiseHttpRequests('BIDRAG_ORGANISASJON', http.organisasjon);
  const dokument = memoiseHttpRequests('BIDRAG_DOKUMENT', http.dokument);
  const tilgang = memoiseHttpRequests('BIDRAG_TILGANGSKONTROLL', http.tilgang);
  function takenAs<Answer>(answer: Answer, service: string, { status }: HttpReply, meaning: string): Answer {
    remarks.add(`${service} answered ${status}, which was taken to mean ${meaning}`);
    return answer;
  }

  const bidrag: BidragLookUps = {
    async journalpost(id) {
      const reply = await dokument({ operation: 'journalpost', path: `/bidrag-dokument/journal/${id}` });
      if (reply.status === 404) return takenAs(null, 'bidrag-dokument', reply, 'no such post');
      const { status, journalstatus, fagomrade, journalforendeEnhet, gjelderAktor } =
        reply.read(journal).journalpost;
      return {
        status: parseJournalpostStatus(status) ?? parseJournalpostStatus(journalstatus),
        tema: fagomrade,
        enhet: parseEnhet(journalforendeEnhet),
        gjelder: toGjelder(gjelderAktor?.ident),
      };
    },

    async aktoerId(ident) {
      const reply = await person({
        operation: 'person',
        path: '/bidrag-person/informasjon',
        json: { ident },
      });
      // A JFR that names no person is better than no JFR.
      if (reply.status >= 400 && reply.status < 500 && !OUTAGES.includes(reply.status))
        return takenAs(null, 'bidrag-person', reply, 'no such person');
      const found = reply.read(
        z.object({ aktørId: optionalTextSchema, aktoerId: optionalTextSchema }).optional(),
      );
      return [found?.aktørId, found?.aktoerId].find((id) => id && isAktoerId(id)) ?? null;
    },

    async arbeidsfordeling(ident, behandlingstema) {
      const reply = await organisasjon({
        operation: 'arbeidsfordeling',
        path: '/arbeidsfordeling/enhet/geografisktilknytning',
        json: { ident, tema: 'BID', behandlingstema },
      });
      if (reply.status === 400 && behandlingstema) return bidrag.arbeidsfordeling(ident, null);
      return reply.read(enhet.nullish())?.nummer ?? null;
    },

    async journalfoerendeEnheter() {
      const reply = await organisasjon({
        operation: 'enheter',
        path: '/arbeidsfordeling/enhetsliste/journalforende',
      });
      // Taken at its word, an empty list would move every JFR.
      return reply.read(enhet.array().min(1)).flatMap(({ nummer }) => nummer ?? []);
    },

    async isEnhetActive(nummer) {
      const reply = await organisasjon({ operation: 'enhet', path: `/enhet/info/${nummer}` });
      if (REFUSALS.includes(reply.status))
        return takenAs(true, 'bidrag-organisasjon', reply, `that ${nummer} is in use`);
      return reply.status !== 204 && reply.read(enhet).status !== 'NEDLAGT';
    },

    navn: (navIdent) =>
      http
        .organisasjon({ operation: 'saksbehandler', path: `/saksbehandler/info/${navIdent}` })
        .then(
          (reply) => reply.read(z.object({ navn: optionalTextSchema })).navn?.replace(/\s+/g, ' ') ?? null,
        )
        .catch(() => null),

    async hasAccess(navIdent, tema) {
      const reply = await tilgang({
        operation: 'tilgang',
        path: '/v2/api/tilgang/tema',
        json: { tema, navIdent },
      });
      if (reply.status === 403) return takenAs(false, 'bidrag-tilgangskontroll', reply, 'no access');
      return reply.read(z.object({ harTilgang: z.boolean() })).harTilgang;
    },
  };
  return bidrag;
}

/** Asks anew whether an enhet has been closed down, and later decisions get the same answer. False if none comes. */
export async function isEnhetClosedNow(http: BidragHttpClients, enhet: string): Promise<boolean> {
  const askAnew = (request: OutgoingHttpRequest): Promise<HttpReply> =>
    http.organisasjon({ ...request, fresh: true });
  const organisasjon = Object.assign(askAnew, { prepare: () => http.organisasjon.prepare() });
  return !(await createBidragLookUps({ ...http, organisasjon })
    .isEnhetActive(enhet)
    .catch(() => true));
}
