import express, { type Router } from 'express';
import { z } from 'zod';
import { isBehandlingEndStatus, SOKNAD_LINE_STATUSES } from '../../domain/arbeidsflyt/behandling/codes';
import { type BehandlingEvent, soknadIdsInEvent } from '../../domain/arbeidsflyt/behandling/event';

export interface SimSoknad {
  enhet?: string;
  /** Each child's status, by fødselsnummer. */
  linjer: Record<string, keyof typeof SOKNAD_LINE_STATUSES>;
}

export interface SimSoknadServicesState {
  soknader: Record<number, SimSoknad>;
  /** By saksnummer: the fødselsnummer in each role. */
  saker: Record<string, Partial<Record<'BM' | 'BP', string>>>;
  /** By behandlingsid. Null for one that is no forholdsmessig fordeling. */
  behandlinger: Record<number, { opprettetAvSaksbehandler?: string; opprettetAvEnhet?: string } | null>;
}

/** As in bidrag-bbm, a søknad that was only withdrawn stays UNDER_BEHANDLING. */
function simSoknadStatus({ linjer }: SimSoknad): 'UNDER_BEHANDLING' | 'VEDTAK_FATTET' | 'AVBRUTT' {
  const statuser = Object.values(linjer);
  if (!statuser.every((status) => SOKNAD_LINE_STATUSES[status].lukket)) return 'UNDER_BEHANDLING';
  if (statuser.includes('VEDTAK_FATTET')) return 'VEDTAK_FATTET';
  return statuser.includes('FEILREGISTRERT') ? 'AVBRUTT' : 'UNDER_BEHANDLING';
}

/** Makes true what a message claims. A new sak gets a bidragsmottaker. */
export function updateSimulatorFromBehandling(
  melding: BehandlingEvent,
  state: SimSoknadServicesState,
  newFnr: () => string,
): void {
  const { behandlingsid, soknadsid, status, linjer } = melding;
  if (behandlingsid) state.behandlinger[behandlingsid] ??= null;
  for (const linje of linjer) {
    state.saker[linje.sak] ??= { BM: newFnr() };
    const soknad = (state.soknader[linje.soknadsid ?? soknadsid] ??= { enhet: linje.enhet, linjer: {} });
    soknad.linjer[linje.ident ?? ''] = linje.status;
  }
  if (!isBehandlingEndStatus(status)) return;
  for (const { linjer } of soknadIdsInEvent(melding).flatMap((id) => state.soknader[id] ?? []))
    for (const [ident, its] of Object.entries(linjer))
      if (!SOKNAD_LINE_STATUSES[its].lukket)
        linjer[ident] = status === 'AVBRUTT' ? 'FEILREGISTRERT' : 'VEDTAK_FATTET';
}

const digits = z.string().regex(/^\d+$/);

/** The three services that søknader need, by name. `catchUp` is awaited before each answers. */
export function simulateSoknadServices(
  state: SimSoknadServicesState,
  catchUp: () => Promise<void>,
): Record<string, Router> {
  const router = (): Router =>
    express.Router().use((_request, _response, next) => void catchUp().then(() => next(), next));
  return {
    'bidrag-bbm': router().post('/api/beregning/hentsoknad', ({ body }, response) => {
      const { søknadsid } = z.strictObject({ søknadsid: z.int() }).parse(body);
      const soknad = state.soknader[søknadsid];
      if (!soknad) return void response.status(400).json({ detail: 'Fant ikke søknad' });
      const partISøknadListe = Object.entries(soknad.linjer).map(([personident, behandlingstatus]) => ({
        personident,
        rolletype: 'BA',
        behandlingstatus,
      }));
      response.json({
        søknad: {
          søknadsid,
          behandlingStatusType: simSoknadStatus(soknad),
          behandlerenhet: soknad.enhet ?? null,
          partISøknadListe,
        },
      });
    }),

    'bidrag-sak': router().get('/sak/:saksnummer', ({ params }, response) => {
      const sak = state.saker[digits.parse(params.saksnummer)];
      if (sak)
        response.json({
          roller: Object.entries(sak).map(([type, fodselsnummer]) => ({ type, fodselsnummer })),
        });
      else response.sendStatus(404);
    }),

    'bidrag-behandling': router().get('/api/v2/behandling/detaljer/:id', ({ params }, response) => {
      const forholdsmessigFordeling = state.behandlinger[Number(digits.parse(params.id))];
      if (forholdsmessigFordeling === undefined) response.sendStatus(404);
      else response.json({ forholdsmessigFordeling });
    }),
  };
}
