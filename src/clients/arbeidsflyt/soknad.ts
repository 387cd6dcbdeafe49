import { z } from 'zod';
import {
  BEHANDLING_STATUSES,
  codesIn,
  isEndStatus,
  LINE_STATUSES,
} from '../../domain/arbeidsflyt/behandling/codes';
import type { SoknadLookUps } from '../../domain/arbeidsflyt/behandling/look-ups';
import { parseEnhet } from '../../domain/arbeidsflyt/shared/enhet';
import { asNavIdent } from '../../domain/arbeidsflyt/shared/oppgave';
import type { Http } from '../http';
import { memoised } from './bidrag';
import { text } from './fields';

const soknad = z.object({
  søknad: z.object({
    behandlingStatusType: z.enum(BEHANDLING_STATUSES),
    behandlerenhet: text,
    partISøknadListe: z
      .array(
        z.object({
          personident: text,
          behandlingstatus: z.enum(codesIn(LINE_STATUSES)).nullish().catch(null),
        }),
      )
      .nullish(),
  }),
});

const sak = z.object({ roller: z.array(z.object({ type: text, fodselsnummer: text })) });

const details = z.object({
  forholdsmessigFordeling: z.object({ opprettetAvSaksbehandler: text, opprettetAvEnhet: text }).nullish(),
});

export type SoknadServices = Record<'bbm' | 'sak' | 'behandling', Http>;

/** The three services that only søknader need, as answers to one decision's questions. */
export function soknadClients(http: SoknadServices, remarks: Set<string>): SoknadLookUps {
  const bbm = memoised('BIDRAG_BBM', http.bbm, [400]);
  const saker = memoised('BIDRAG_SAK', http.sak);
  const behandlinger = memoised('BIDRAG_BEHANDLING', http.behandling);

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
        avsluttet: isEndStatus(behandlingStatusType),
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
