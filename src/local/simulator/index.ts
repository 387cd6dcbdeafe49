import { once } from 'node:events';
import express, { type ErrorRequestHandler, type Router } from 'express';
import { z } from 'zod';
import { connectKafkaProducer, type SimKafkaProducer } from './producer';
import { SimFpMottak } from '../../fp-mottak/stand-in';
import type { KafkaConnectionSettings } from '../../kafka/types';
import { followKafkaTopics } from './follower';
import { LOOPBACK_ADDRESS } from '../ports';
import { simulateBidrag } from './bidrag';
import { type SimEntra, LOCAL_ENTRA_TENANT, simulateEntra, VTP_ENTRA_TENANT } from './entra';
import { FaultInjector, injectedFaultSchema } from './faults';
import { SimPopulation } from './folk';
import { simulateFpSak } from './fpsak';
import { SimLeesahTopic } from './leesah';
import { publishLeesahEventRouter, silentPdlChangeRouter, vtpCreatePeopleRouter } from './leesah-requests';
import { OldApplicationSimulator } from './old-applications';
import { SimOppgaveStore } from './oppgave';
import {
  kafkaRecordForOppgave,
  updateSimulatorFromMessage,
  type ArbeidsflytTopicNames,
} from './oppgave-topics';
import { simulatePdl } from './pdl';
import { simulateSoknadServices } from './soknader';
import { loadSimulatorState, saveSimulatorState, type SimulatorState } from './state';
import { simulateTilgangsmaskin } from './tilgangsmaskin';

const SAVE_DELAY_MS = 200;

export interface SimulatorOptions {
  port: number;
  kafka: KafkaConnectionSettings;
  leesahTopic: string;
  /** The PostgreSQL server on which a stand-in for an old application makes its database. */
  databaseUrl?: string;
  /** Where Oppgave echoes its writes. */
  topics?: ArbeidsflytTopicNames;
  /** Take messages on Bidrag's topics and the flat ones as the truth, so that a developer can paste them. */
  learnFromTopics?: boolean;
  /** Behave as VTP does where it differs from NAV's real services. */
  vtp?: boolean;
  /** Where to keep the state between runs. */
  file?: string;
}

export interface Simulator {
  url: string;
  state: SimulatorState;
  folk: SimPopulation;
  leesah: SimLeesahTopic;
  oppgaver: SimOppgaveStore;
  entra: SimEntra;
  faults: FaultInjector;
  producer: SimKafkaProducer;
  old: OldApplicationSimulator;
  stop(): Promise<void>;
}

const fnrSchema = z.string().regex(/^\d{11}$/);

/** What a developer can see and set from outside. */
function controls(
  state: SimulatorState,
  folk: SimPopulation,
  oppgaver: SimOppgaveStore,
  faults: FaultInjector,
): Router {
  const person = z.strictObject({
    harSak: z.boolean().default(true),
    beskyttet: z.boolean().optional(),
    enkelttilgang: z.array(z.string()).optional(),
    accessCheckFails: z.boolean().optional(),
  });
  return express
    .Router()
    .get('/fpsak', (_, response) => response.json(Object.values(state.fpsak)))
    .get('/oppgaver', (_, response) => response.json(oppgaver.all()))
    .patch('/oppgaver/:id', async ({ params, body }, response) => {
      if (oppgaver.get(+params.id))
        response.json(await oppgaver.change(+params.id, z.looseObject({}).parse(body)));
      else response.sendStatus(404);
    })
    .put('/fordelinger/:id', ({ params, body }, response) => {
      const fordeling = z.strictObject({
        opprettetAvSaksbehandler: z.string(),
        opprettetAvEnhet: z.string(),
      });
      state.soknader.behandlinger[z.coerce.number().int().parse(params.id)] = fordeling.partial().parse(body);
      response.sendStatus(204);
    })
    .delete('/fpsak', (_, response) => {
      for (const id of Object.keys(state.fpsak)) Reflect.deleteProperty(state.fpsak, id);
      response.sendStatus(204);
    })
    .put('/personer/:fnr/foreldre', ({ params, body }, response) => {
      const parents = Object.entries(
        z.partialRecord(z.enum(['MOR', 'FAR', 'MEDMOR']), fnrSchema).parse(body),
      );
      const forelderBarnRelasjon = parents.map(([relatertPersonsRolle, fnr]) => ({
        relatertPersonsRolle,
        relatertPersonsIdent: folk.put({ fnr }).fnr,
      }));
      response.json(folk.put({ fnr: fnrSchema.parse(params.fnr), forelderBarnRelasjon }));
    })
    .put('/personer/:fnr', ({ params, body }, response) => {
      const fnr = fnrSchema.parse(params.fnr);
      response.json(folk.put({ fnr, ...person.parse(body ?? {}) }));
    })
    .use('/faults/:service', ({ params }, response, next) =>
      faults.has(params.service) ? next() : response.sendStatus(404),
    )
    .put('/faults/:service', ({ params, body }, response) => {
      faults.set(params.service, injectedFaultSchema.parse(body));
      response.sendStatus(204);
    })
    .delete('/faults/:service', ({ params }, response) => {
      faults.clear(params.service);
      response.sendStatus(204);
    });
}

const refuseBadRequest: ErrorRequestHandler = (error: Error, _request, response, next) => {
  if (response.headersSent) {
    next(error);
    return;
  }
  response.status(400).json({ error: error instanceof z.ZodError ? z.prettifyError(error) : error.message });
};

/** One server for all of NAV's services. It keeps state, and refuses what they would refuse. */
export async function startSimulator(options: SimulatorOptions): Promise<Simulator> {
  const { port, kafka, leesahTopic, topics, learnFromTopics, vtp = false, file } = options;
  const tenant = vtp ? VTP_ENTRA_TENANT : LOCAL_ENTRA_TENANT;
  const [producer, entra] = await Promise.all([connectKafkaProducer(kafka), simulateEntra(tenant)]);
  const state = loadSimulatorState(file);
  const folk = new SimPopulation(state.personer);
  const leesah = new SimLeesahTopic(producer, leesahTopic, vtp);
  const faults = new FaultInjector();
  const oppgaver = new SimOppgaveStore(state.oppgave, async (oppgave) => {
    const { topic, record } = topics ? kafkaRecordForOppgave(oppgave, topics) : {};
    if (topic && record) await producer.send(topic, [record]);
  });
  const old = new OldApplicationSimulator(state, oppgaver);
  const fpMottak = new SimFpMottak(options, state, folk);
  const follower =
    topics && learnFromTopics
      ? await followKafkaTopics(
          kafka,
          [...topics.journalpost, ...topics.behandling, ...topics.opprettet, ...topics.endret],
          (topic, value) => {
            updateSimulatorFromMessage(topic, value, topics, { state, oppgaver, folk });
            if (topics.behandling.includes(topic)) void old.onBehandling(value);
            if (topics.journalpost.includes(topic)) void old.onJournalpost(value);
          },
        )
      : undefined;
  const catchUp = async (): Promise<void> => follower?.caughtUp();

  let saving: NodeJS.Timeout | undefined;
  function save(): void {
    clearTimeout(saving);
    saving = undefined;
    if (file) saveSimulatorState(file, state);
  }

  const app = express().disable('etag');
  app.use((_, response, next) => {
    if (file) response.on('close', () => (saving ??= setTimeout(save, SAVE_DELAY_MS)));
    next();
  });
  const typedByHand = express.json({ type: () => true });
  app.use('/simulator', typedByHand, controls(state, folk, oppgaver, faults), old.router());
  app.use('/simulator/fp-mottak', fpMottak.router());
  app.use('/simulator/pdl', silentPdlChangeRouter(folk));
  app.post('/simulator/leesah/schema', (_, response) => {
    leesah.renewSchema();
    response.sendStatus(204);
  });
  app.use('/rest/api/pdl/leesah', typedByHand, publishLeesahEventRouter(folk, leesah, vtp));
  // Not strict, since Tilgangsmaskinen takes a JSON string.
  app.use(express.json({ limit: '1mb', strict: false }));
  app.use('/rest/azuread', express.urlencoded(), faults.gate('entra'), entra.router);
  app.use('/rest/api/pdl', faults.gate('pdl'), vtp ? [] : entra.guard('pdl'), simulatePdl(folk, vtp));
  app.use('/fpsak', faults.gate('fpsak'), entra.guard('fpsak'), simulateFpSak(folk, state.fpsak));
  if (vtp) app.use('/rest/api/testscenarios/v2', vtpCreatePeopleRouter(folk));
  else app.use('/registry', faults.gate('registry'), leesah.registry());
  app.use(
    '/oppgave/api/v1/oppgaver',
    faults.gate('oppgave'),
    entra.guard('oppgave'),
    oppgaver.router(catchUp, state.bidrag),
  );
  const tilgangsmaskin = simulateTilgangsmaskin((ident) => folk.find(ident));
  app.use('/tilgangsmaskin', faults.gate('tilgangsmaskin'), entra.guard('tilgangsmaskin'), tilgangsmaskin);
  const bidrag = {
    ...simulateBidrag(state.bidrag, catchUp),
    ...simulateSoknadServices(state.soknader, catchUp),
  };
  for (const [name, router] of Object.entries(bidrag)) {
    app.use(`/${name}`, faults.gate(name), entra.guard(name), router);
  }
  app.use(refuseBadRequest);

  const server = app.listen(port, LOOPBACK_ADDRESS);
  await once(server, 'listening');
  return {
    url: `http://${LOOPBACK_ADDRESS}:${port}`,
    state,
    folk,
    leesah,
    oppgaver,
    entra,
    faults,
    producer,
    old,
    async stop() {
      await fpMottak.stop();
      server.closeAllConnections();
      await Promise.all([once(server.close(), 'close'), producer.close(), follower?.close()]);
      save();
    },
  };
}
