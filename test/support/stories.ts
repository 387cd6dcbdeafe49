// Plays the stories in test/stories. Each was first played to bidrag-arbeidsflyt's own code (navikt/bidrag-backend
// 0a1081b), with stand-ins for Oppgave and the Bidrag services. The people are synthetic.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import express, { type Response } from 'express';
import { httpClient } from '../../src/clients/http';
import { isOppgaveClosed } from '../../src/domain/arbeidsflyt/common/oppgave';
import type { SimOppgave } from '../../src/local/simulator/oppgave';
import type { Passes } from './passes';

type Fields = Record<string, unknown>;

/** What each Bidrag service knows, by id. An entry with `httpStatus` gives that answer. */
type Services = Record<string, Record<string, Fields | null>>;

/** The parts of a step happen in this order. Then everything comes to rest, unless the step has `noWait`. */
interface Step {
  services?: Services;
  /** From now on Oppgave answers this status to `create`, `patch` or `search`. An empty object ends that. */
  oppgaveAnswers?: Record<string, number>;
  otherSystemCreates?: Fields;
  /** Changes the story's newest open oppgave whose fields or metadata match `which`. */
  caseworker?: { which: Fields; sets: Fields };
  topic?: string;
  message?: unknown;
  job?: 'nightlyCheck' | 'replayDeadLetters';
  noWait?: boolean;
}

/** The open oppgaver that a story leaves, and the number of closed ones. */
export interface Ending {
  open: Fields[];
  closed: number;
}

export interface Story {
  name: string;
  services: Services;
  oppgaverBefore?: Fields[];
  steps: Step[];
  /** What bidrag-arbeidsflyt left. */
  original: Ending;
  /** Where this service is meant to differ, which is model-labelled. `openOn` gives only the open oppgaver's enheter. */
  instead?: Partial<Ending> & { why: string; openOn?: string[] };
}

export const readStories = (kind: string): Story[] =>
  readFileSync(`test/stories/${kind}.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The frister in the stories count from this day. */
const RECORDED = new Date('2027-01-01T11:00:00Z');
const JOURNALFOERENDE = ['2103', '4806', '4812', '4817', '4833', '4860', '4865', '4847', '4848'];
const NAMES: Fields = { Z990001: 'Kari Test', Z990002: 'Ola Prøve', Z990003: 'Per Syntetisk' };
const REQUESTS: Fields = { create: '^POST', patch: '^PATCH', search: '^GET /$' };

/** The Bidrag services, answering as they did when the stories were recorded. */
function recordedServices(known: Services) {
  function answer(response: Response, entry: Fields | null | undefined, unknownStatus = 404, body = entry) {
    if (!entry || entry.httpStatus) response.sendStatus(Number(entry?.httpStatus ?? unknownStatus));
    else response.json(body);
  }
  return express()
    .use(express.json())
    .get('/bidrag-dokument/journal/:id', ({ params }, response) => {
      const post = known.journalposter?.[params.id];
      const journalpost = {
        journalstatus: post?.status,
        fagomrade: post?.tema,
        journalforendeEnhet: post?.enhet,
        gjelderAktor: { ident: post?.fnr },
      };
      answer(response, post, 404, { journalpost });
    })
    .post('/bidrag-person/informasjon', ({ body: { ident } }, response) =>
      answer(response, known.personer?.[ident] ?? { aktørId: `99${ident}` }),
    )
    .post('/arbeidsfordeling/enhet/geografisktilknytning', ({ body }, response) => {
      const { fordeling = {} } = known;
      const enhet = fordeling[`${body.ident} ${body.behandlingstema}`] ?? fordeling[body.ident] ?? '4812';
      answer(response, typeof enhet === 'string' ? { nummer: enhet } : enhet);
    })
    .get('/arbeidsfordeling/enhetsliste/journalforende', (_, response) =>
      response.json(JOURNALFOERENDE.map((nummer) => ({ nummer }))),
    )
    .get('/enhet/info/:nummer', ({ params: { nummer } }, response) =>
      answer(response, nummer === '4848' ? null : { status: nummer === '4847' ? 'NEDLAGT' : 'AKTIV' }, 204),
    )
    .get('/saksbehandler/info/:ident', ({ params }, response) => response.json({ navn: NAMES[params.ident] }))
    .post('/v2/api/tilgang/tema', ({ body }, response) =>
      response.json({ harTilgang: body.tema !== 'FAR' || !known.utenFar?.[body.navIdent] }),
    )
    .post('/api/beregning/hentsoknad', ({ body }, response) => {
      const søknad = known.soknader?.[body.søknadsid];
      answer(response, søknad, 400, { søknad });
    })
    .get('/sak/:id', ({ params }, response) => answer(response, known.saker?.[params.id]))
    .get('/api/v2/behandling/detaljer/:id', ({ params }, response) =>
      answer(response, known.behandlinger?.[params.id]),
    );
}

const COMPARED = [
  ...['oppgavetype', 'tema', 'tildeltEnhetsnr', 'saksreferanse', 'journalpostId', 'aktoerId'],
  ...['tilordnetRessurs', 'prioritet', 'fristFerdigstillelse', 'behandlingstype', 'metadata'],
];

/** The wording of notes is free, except for the line that says what a søknad is about. */
function compared(oppgave: SimOppgave): Fields {
  const label = oppgave.metadata && /^(?!--- )[^\r\n·]+ - [^\r\n]+/m.exec(oppgave.beskrivelse ?? '')?.[0];
  return { ...Object.fromEntries(COMPARED.map((field) => [field, oppgave[field]])), label };
}

/** Points the passes at the recorded services. */
export async function startStoryPlayer(p: Passes) {
  const known: Services = {};
  const server = recordedServices(known).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const clients of [p.dependencies.bidrag, p.dependencies.soknader])
    for (const name of Object.keys(clients)) Object.assign(clients, { [name]: httpClient('BIDRAG', url) });

  async function playStep(step: Step, oppgaver: () => SimOppgave[]) {
    for (const [service, entries] of Object.entries(step.services ?? {}))
      known[service] = { ...known[service], ...entries };
    if (step.oppgaveAnswers) p.sim.faults.clear();
    for (const [call, status] of Object.entries(step.oppgaveAnswers ?? {}))
      p.sim.faults.set('oppgave', { status, only: String(REQUESTS[call]) });
    if (step.otherSystemCreates) await p.sim.oppgaver.create(step.otherSystemCreates);
    if (step.caseworker) {
      const which = Object.entries(step.caseworker.which);
      const matches = (fields: Fields) => which.every(([field, value]) => fields[field] === value);
      const oppgave = oppgaver().findLast(
        (one) => !isOppgaveClosed(one) && matches({ ...one, ...one.metadata }),
      );
      if (oppgave) await p.sim.oppgaver.change(oppgave.id, step.caseworker.sets);
    }
    if (step.topic) await p.receive(p.record(step.topic, step.message));
    if (step.job === 'nightlyCheck') await p.activities.bestillKontroll('');
    if (step.job === 'replayDeadLetters') await p.replayAll();
    if (!step.noWait) await p.settle();
  }

  return {
    async play({ services, oppgaverBefore = [], steps }: Story): Promise<Ending> {
      // The nightly check is to find this story's behandling alone.
      if (steps.some(({ job }) => job)) await p.forgetAll();
      p.time.now = RECORDED;
      p.sim.state.bidrag.nedlagteEnheter = ['4847'];
      for (const service of Object.keys(known)) known[service] = {};
      const lastId = p.sim.state.oppgave.sisteId;
      const oppgaver = () => p.sim.oppgaver.all().filter(({ id }) => id > lastId);
      for (const fields of oppgaverBefore) p.sim.oppgaver.put(fields);

      for (const step of [{ services }, ...steps, {}]) await playStep(step, oppgaver);
      const open = oppgaver().filter((oppgave) => !isOppgaveClosed(oppgave));
      return { open: open.map(compared), closed: oppgaver().length - open.length };
    },

    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
