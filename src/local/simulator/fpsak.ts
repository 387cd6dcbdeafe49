import express, { type Router } from 'express';
import { z } from 'zod';
import type { SimPopulation } from './folk';

const aktoerer = z.strictObject({ aktørId: z.string().regex(/^\d{13}$/) }).array();

// Stricter than FP-Sak, which ignores a key it does not know, and fails on some bodies only after answering OK.
const kind = (type: string, actors: string, date: string): z.ZodType =>
  z
    .strictObject({
      '@type': z.literal(type),
      id: z
        .string()
        .regex(/^[\wæøåÆØÅ-]{1,100}$/)
        .startsWith(`${type}_`),
      endringstype: z.enum(['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT']),
      [actors]: aktoerer.min(1),
      [date]: z.iso.date().optional(),
    })
    .refine((hendelse) => date in hendelse || hendelse.endringstype === 'ANNULLERT' || type === 'DØD');

const motta = z.strictObject({
  hendelse: z.union([
    kind('FØDSEL', 'aktørIdForeldre', 'fødselsdato'),
    kind('DØD', 'aktørId', 'dødsdato'),
    kind('DØDFØDSEL', 'aktørId', 'dødfødselsdato'),
    kind('UTFLYTTING', 'aktørId', 'utflyttingsdato'),
  ]),
});

/** What FP-Sak has registered, by id. */
export type SimFpSakReceivedEvents = Record<string, object>;

export function simulateFpSak(folk: SimPopulation, registrerte: SimFpSakReceivedEvents): Router {
  const refusal = (body: unknown): object => ({
    status: 400,
    feilmelding: `Ugyldig: ${JSON.stringify(body)}`,
  });
  return express
    .Router()
    .post('/api/hendelser/ping', (_, response) => response.json({ status: 'pong' }))
    .post('/api/hendelser/grovsorter', (request, response) => {
      const { data } = aktoerer.max(1000).safeParse(request.body);
      if (!data) return void response.status(400).json(refusal(request.body));
      response.json(data.map(({ aktørId }) => aktørId).filter((aktoerId) => folk.find(aktoerId)?.harSak));
    })
    .post('/api/hendelser/motta', (request, response) => {
      const hendelse = motta.safeParse(request.body).data?.hendelse as { id: string } | undefined;
      if (!hendelse) return void response.status(400).json(refusal(request.body));
      if (hendelse.id in registrerte) {
        return void response.json({
          status: 'Hendelse ble ignorert. Hendelse med samme ID er allerede registrert.',
        });
      }
      registrerte[hendelse.id] = hendelse;
      response.json({ status: 'OK' });
    });
}
