import { z } from 'zod';
import {
  BEHANDLING_STATUSES,
  keysOfCodeTable,
  isBehandlingEndStatus,
  SOKNAD_LINE_STATUSES,
} from '../../domain/arbeidsflyt/behandling/codes';
import type { SoknadLookUps } from '../../domain/arbeidsflyt/behandling/look-ups';
import { parseEnhet } from '../../domain/arbeidsflyt/common/enhet';
import { asNavIdent } from '../../domain/arbeidsflyt/common/oppgave';
import type { HttpClient } from '../http';
import { memoiseHttpRequests } from './bidrag';
import { optionalTextSchema } from './fields';

const soknad = z.object({
  søknad: z.object({
    behandlingStatusType: z.enum(BEHANDLING_STATUSES),
    behandlerenhet: optionalTextSchema,
    partISøknadListe: z
      .array(
        z.object({
          personident: optionalTextSchema,
          behandlingstatus: z.enum(keysOfCodeTable(SOKNAD_LINE_STATUSES)).nullish().catch(null),
        }),
      )
      .nullish(),
  }),
});

const sak = z.object({
  roller: z.array(z.object({ type: optionalTextSchema, fodselsnummer: optionalTextSchema })),
});

const details = z.object({
  forholdsmessigFordeling: z
    .object({ opprettetAvSaksbehandler: optionalTextSchema, opprettetAvEnhet: optionalTextSchema })
    .nullish(),
});

export type SoknadHttpClients = Record<'bbm' | 'sak' | 'behandling', HttpClient>;

/** The three services that only søknader need, as answers to one decision's questions. */
export function createSoknadLookUps(http: SoknadHttpClients, remarks: Set<string>): SoknadLookUps {
  const bbm = memoiseHttpRequests('BIDRAG_BBM', http.bbm, [400]);
  const saker = memoiseHttpRequests('BIDRAG_SAK', http.sak);
  const behandlinger = memoiseHttpRequests('BIDRAG_BEHANDLING', http.behandling);

  return {
    async soknad(søknadsid) {
      const reply = await bbm({
        operation: 'soknad',
        path: '/api/beregning/hentsoknad',
        json: { søknadsid },
      });
      if (reply.status === 400) {
        remarks.add(`bidrag-bbm answered 400, which was taken to mean that it has no søknad ${søknadsid}`);
        return null;
      }
      const { behandlingStatusType, behandlerenhet, partISøknadListe } = reply.read(soknad).søknad;
      return {
        avsluttet: isBehandlingEndStatus(behandlingStatusType),
        enhet: parseEnhet(behandlerenhet),
        parter: (partISøknadListe ?? []).flatMap(({ personident: ident, behandlingstatus: status }) =>
          status ? { ident, status } : [],
        ),
      };
    },

    async roller(saksnummer) {
      const { roller } = (await saker({ operation: 'sak', path: `/sak/${saksnummer}` })).read(sak);
      const oneOf = (...typer: string[]): string | undefined =>
        roller.find(({ type = '', fodselsnummer }) => typer.includes(type) && fodselsnummer)?.fodselsnummer;
      return { bm: oneOf('BM', 'BIDRAGSMOTTAKER'), bp: oneOf('BP', 'BIDRAGSPLIKTIG') };
    },

    async fordeling(id) {
      const reply = await behandlinger({ operation: 'detaljer', path: `/api/v2/behandling/detaljer/${id}` });
      const fordeling = reply.status === 404 ? null : reply.read(details).forholdsmessigFordeling;
      if (!fordeling) return null;
      const { opprettetAvSaksbehandler, opprettetAvEnhet } = fordeling;
      return { saksbehandler: asNavIdent(opprettetAvSaksbehandler), enhet: parseEnhet(opprettetAvEnhet) };
    },
  };
}
