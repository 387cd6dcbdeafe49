import { z } from 'zod';
import { lesEnhet } from '../../domain/arbeidsflyt/enhet';
import type { LookUps } from '../../domain/arbeidsflyt/look-ups';
import { lesStatus } from '../../domain/arbeidsflyt/status';
import { erAktoerId, erPersonIdent } from '../../domain/ident';
import type { Http, Reply } from '../http';
import { text } from './fields';

const enhet = z
  .object({ nummer: text, enhetIdent: text, status: text })
  .transform(({ nummer, enhetIdent, status }) => ({ nummer: lesEnhet(nummer ?? enhetIdent), status }));

const journal = z.object({
  journalpost: z.object({
    status: text,
    journalstatus: text,
    fagomrade: text.pipe(
      z
        .string()
        .regex(/^\w{1,20}$/)
        .optional(),
    ),
    journalforendeEnhet: text,
    gjelderIdent: text,
  }),
});

/** Statuses that tell of us or of load, and not of the person. */
const OUTAGES = [401, 403, 408, 429];

/** Sends each request once. A failure is remembered too, so that a service that is down is waited for once. */
function memoised(http: Http): Http {
  const replies = new Map<string, Promise<Reply>>();
  return (request) => {
    const key = JSON.stringify(request);
    const reply = replies.get(key) ?? http(request);
    replies.set(key, reply);
    return reply;
  };
}

/** The four Bidrag services, as answers to the rules' questions. Make a new one for each decision. */
export function bidragClients(
  http: Record<'person' | 'organisasjon' | 'dokument' | 'tilgang', Http>,
): LookUps {
  const [person, organisasjon] = [memoised(http.person), memoised(http.organisasjon)];
  const [dokument, tilgang] = [memoised(http.dokument), memoised(http.tilgang)];
  const bidrag: LookUps = {
    async journalpost(id) {
      const reply = await dokument({ operation: 'journalpost', path: `/bidrag-dokument/journal/${id}` });
      if (reply.status === 404) return null;
      const {
        status,
        journalstatus,
        fagomrade,
        journalforendeEnhet,
        gjelderIdent = '',
      } = reply.read(journal).journalpost;
      return {
        status: lesStatus(status) ?? lesStatus(journalstatus),
        tema: fagomrade,
        enhet: lesEnhet(journalforendeEnhet),
        gjelder: erPersonIdent(gjelderIdent) ? { fnr: gjelderIdent } : undefined,
      };
    },

    async aktoerId(ident) {
      const reply = await person({
        operation: 'person',
        path: '/bidrag-person/informasjon',
        json: { ident },
      });
      // A JFR without gjelder is better than none.
      if (reply.status >= 400 && reply.status < 500 && !OUTAGES.includes(reply.status)) return null;
      const found = reply.read(z.object({ aktørId: text, aktoerId: text }).optional());
      return [found?.aktørId, found?.aktoerId].find((id) => id && erAktoerId(id)) ?? null;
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

    async enhetErAktiv(nummer) {
      try {
        const reply = await organisasjon({ operation: 'enhet', path: `/enhet/info/${nummer}` });
        return reply.status !== 204 && reply.read(enhet).status !== 'NEDLAGT';
      } catch {
        // The enhet is on the journalførende list, which is reason enough to trust it.
        return true;
      }
    },

    async harTilgang(navIdent, tema) {
      const reply = await tilgang({
        operation: 'tilgang',
        path: '/v2/api/tilgang/tema',
        json: { tema, navIdent },
      });
      return reply.status !== 403 && reply.read(z.object({ harTilgang: z.boolean() })).harTilgang;
    },
  };
  return bidrag;
}
