import express, { type Router } from 'express';
import { z } from 'zod';
import type { SimPopulation, SimPerson } from './folk';
import { toAvroDate, type SimLeesahTopic, type LeesahEvent } from './leesah';

const fnr = z.string().regex(/^\d{11}$/, 'must have 11 digits');
const dato = z.iso.date().nullish();
const common = z.object({
  endringstype: z.enum(['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT']),
  tidligereHendelseId: z.string().nullish(),
});
const relasjon = {
  fnr,
  relatertPersonsFnr: fnr,
  relatertPersonsRolle: z.string(),
  minRolleForPerson: z.string().nullish(),
};

/** VTP's requests, and `utflyttingshendelse`, which VTP lacks. */
const leesahRequest = z.discriminatedUnion('type', [
  common.extend({
    type: z.literal('fødselshendelse'),
    fnrMor: fnr,
    fnrFar: fnr.nullish(),
    fnrBarn: z.string().nullish(),
    foedselsdato: dato,
  }),
  common.extend({ type: z.literal('dødshendelse'), fnr, doedsdato: dato }),
  common.extend({ type: z.literal('dødfødselhendelse'), fnr, doedfoedselsdato: dato }),
  common.extend({ type: z.literal('utflyttingshendelse'), fnr, utflyttingsdato: dato }),
  common.extend({ type: z.literal('forelderBarnRelasjonHendelse'), ...relasjon }),
  common.extend({ type: z.literal('familierelasjonshendelse'), ...relasjon }),
]);

export type SimPersonChangeRequest = z.infer<typeof leesahRequest>;

interface Change {
  person: SimPerson;
  opplysningstype: string;
  detail: Record<string, object>;
}

/** Makes the change in the simulated PDL. A person who is not there yet is added, with a sak in FP-Sak. */
function register(folk: SimPopulation, request: SimPersonChangeRequest, vtp: boolean): Change {
  switch (request.type) {
    case 'fødselshendelse': {
      const { fnrMor, fnrFar, fnrBarn, foedselsdato = null } = request;
      const parents = Object.entries({ MOR: fnrMor, FAR: fnrFar }).flatMap(
        ([relatertPersonsRolle, parent]) =>
          parent ? { relatertPersonsRolle, relatertPersonsIdent: folk.put({ fnr: parent }).fnr } : [],
      );
      // VTP ignores fnrBarn, and makes a new child even for a correction or an annulment.
      const child = vtp ? undefined : fnr.safeParse(fnrBarn).data;
      const person = folk.put({
        fnr: child,
        harSak: false,
        foedselsdato: [{ foedselsdato }],
        forelderBarnRelasjon: parents,
      });
      return {
        person,
        opplysningstype: 'FOEDSELSDATO_V1',
        detail: { foedselsdato: { foedselsdato: toAvroDate(foedselsdato) } },
      };
    }
    case 'dødshendelse': {
      const { doedsdato } = request;
      // VTP sets the date that it is given, even for an annulment.
      const shown = doedsdato && (vtp || request.endringstype !== 'ANNULLERT');
      const person = folk.put({ fnr: request.fnr, doedsfall: shown ? [{ doedsdato }] : [] });
      return {
        person,
        opplysningstype: 'DOEDSFALL_V1',
        detail: { doedsfall: { doedsdato: toAvroDate(doedsdato) } },
      };
    }
    case 'dødfødselhendelse': {
      const person = folk.put({ fnr: request.fnr });
      // A change is about the latest child. VTP adds one more instead, even for an annulment.
      if (!vtp && request.endringstype !== 'OPPRETTET') person.doedfoedtBarn.pop();
      if (vtp || request.endringstype !== 'ANNULLERT')
        person.doedfoedtBarn.push({ dato: request.doedfoedselsdato ?? null });
      const detail = { doedfoedtBarn: { dato: toAvroDate(request.doedfoedselsdato) } };
      return { person, opplysningstype: 'DOEDFOEDT_BARN_V1', detail };
    }
    case 'utflyttingshendelse': {
      const { utflyttingsdato } = request;
      const folkeregistermetadata = { gyldighetstidspunkt: utflyttingsdato && `${utflyttingsdato}T00:00:00` };
      const status = request.endringstype === 'ANNULLERT' ? 'bosatt' : 'utflyttet';
      const person = folk.put({
        fnr: request.fnr,
        folkeregisterpersonstatus: [{ status, folkeregistermetadata }],
      });
      const detail = { utflyttingFraNorge: { utflyttingsdato: toAvroDate(utflyttingsdato) } };
      return { person, opplysningstype: 'UTFLYTTING_FRA_NORGE', detail };
    }
    default: {
      const field = request.type === 'familierelasjonshendelse' ? 'familierelasjon' : 'forelderBarnRelasjon';
      const detail = { [field]: { ...request, relatertPersonsIdent: request.relatertPersonsFnr } };
      return { person: folk.put({ fnr: request.fnr }), opplysningstype: `${field.toUpperCase()}_V1`, detail };
    }
  }
}

/** Registers the change in PDL, and gives the event that tells of it. */
export function applySimPersonChange(
  folk: SimPopulation,
  request: SimPersonChangeRequest,
  vtp = false,
): LeesahEvent {
  const { person, opplysningstype, detail } = register(folk, request, vtp);
  const { endringstype, tidligereHendelseId = null } = request;
  return {
    opplysningstype,
    personidenter: [person.fnr, person.aktoerId].filter((ident) => ident !== null),
    endringstype,
    tidligereHendelseId,
    ...(endringstype !== 'ANNULLERT' && detail),
  };
}

export function publishLeesahEventRouter(folk: SimPopulation, leesah: SimLeesahTopic, vtp: boolean): Router {
  return express.Router().post('/', async (request, response) => {
    if (vtp && !request.is('json')) return void response.sendStatus(415);
    const { data, error } = leesahRequest.safeParse(request.body);
    if (!data) return void response.status(400).json({ error: z.prettifyError(error) });
    if (
      vtp &&
      (data.type === 'utflyttingshendelse' || !folk.find('fnrMor' in data ? data.fnrMor : data.fnr))
    ) {
      return void response.status(400).json({ error: 'Ukjent type eller person' });
    }
    const [hendelseId] = await leesah.publish(applySimPersonChange(folk, data, vtp));
    // VTP keeps the id to itself.
    response.status(201).json({ success: 'Personhendelse opprettet', ...(!vtp && { hendelseId }) });
  });
}

/** Takes the same requests, and changes PDL without publishing anything. It answers with the person. */
export function silentPdlChangeRouter(folk: SimPopulation): Router {
  return express.Router().post('/', ({ body }, response) => {
    response.json(register(folk, leesahRequest.parse(body), false).person);
  });
}

const newPeople = z.array(
  z.object({
    uuid: z.uuid(),
    rolle: z.string(),
    kjønn: z.enum(['K', 'M']),
    fødselsdato: z.iso.date(),
    adresser: z.array(z.unknown()),
  }),
);

/** VTP's way to make people. It picks their numbers itself, and fails on a request that lacks a field. */
export function vtpCreatePeopleRouter(folk: SimPopulation): Router {
  return express.Router().post('/opprett', (request, response) => {
    const { data } = newPeople.safeParse(request.body);
    if (!data) return void response.sendStatus(500);
    response.json(
      data.map(({ uuid }) => {
        const { fnr, aktoerId } = folk.put();
        return { id: uuid, fnr, aktørId: aktoerId };
      }),
    );
  });
}
