import express, { type Router } from 'express';
import { buildSchema, type DocumentNode, execute, GraphQLError, parse, validate } from 'graphql';
import type { SimPopulation, SimPerson } from './folk';

const schema = buildSchema(`
  scalar Date
  scalar DateTime
  enum IdentGruppe { AKTORID FOLKEREGISTERIDENT NPID }
  enum Rolle { BARN MOR FAR MEDMOR }
  type Query {
    hentPerson(ident: ID!): Person
    hentIdenter(ident: ID!, grupper: [IdentGruppe!], historikk: Boolean): Identliste
  }
  type Identliste { identer: [Ident!]! }
  type Ident { ident: String! gruppe: IdentGruppe! historisk: Boolean! }
  type Person {
    foedselsdato: [Foedselsdato!]!
    doedsfall: [Doedsfall!]!
    doedfoedtBarn: [DoedfoedtBarn!]!
    forelderBarnRelasjon: [Relasjon!]!
    folkeregisterpersonstatus(historikk: Boolean): [Personstatus!]!
    bostedsadresse(historikk: Boolean): [Bostedsadresse!]!
  }
  type Foedselsdato { foedselsdato: Date foedselsaar: Int }
  type Doedsfall { doedsdato: Date }
  type DoedfoedtBarn { dato: Date }
  type Relasjon { relatertPersonsIdent: String relatertPersonsRolle: Rolle! }
  type Personstatus { status: String! folkeregistermetadata: Folkeregistermetadata! }
  type Folkeregistermetadata { ajourholdstidspunkt: DateTime gyldighetstidspunkt: DateTime }
  type Bostedsadresse { gyldigFraOgMed: DateTime gyldigTilOgMed: DateTime }
`);

const refuse = (code: string, message: string): GraphQLError =>
  new GraphQLError(message, { extensions: { code } });

function refuseMalformed(ident: string): void {
  if (/^(\d{11}|\d{13})$/.test(ident)) return;
  throw new GraphQLError(`Ugyldig ident ${ident}`, {
    extensions: { code: 'bad_request', id: 'ugyldig_ident' },
  });
}

function resolvers(folk: SimPopulation, vtp: boolean, hasBehandlingsnummer: boolean): object {
  return {
    hentPerson({ ident }: { ident: string }): SimPerson {
      if (!vtp && !hasBehandlingsnummer)
        throw refuse('unauthorized', `Mangler behandlingsnummer for ${ident}`);
      if (!vtp) refuseMalformed(ident);
      const person = folk.find(ident);
      if (!person) throw refuse('not_found', `Fant ikke person ${ident}`);
      return person;
    },
    hentIdenter({
      ident,
      grupper,
      historikk,
    }: {
      ident: string;
      grupper?: string[];
      historikk?: boolean;
    }): object {
      if (!vtp) refuseMalformed(ident);
      const person = folk.find(ident);
      if (!person)
        throw vtp ? new GraphQLError(`Ukjent ident ${ident}`) : refuse('not_found', `Fant ikke ${ident}`);
      const identer = [
        { ident: person.aktoerId, gruppe: 'AKTORID', historisk: false },
        { ident: person.fnr, gruppe: 'FOLKEREGISTERIDENT', historisk: false },
        ...(historikk ? (person.tidligereIdenter ?? []) : []).map((old) => ({
          ident: old,
          gruppe: 'FOLKEREGISTERIDENT',
          historisk: true,
        })),
      ];
      return { identer: identer.filter((found) => found.ident && (grupper?.includes(found.gruppe) ?? true)) };
    },
  };
}

/** PDL's GraphQL API. VTP's mock checks no headers, picks the operation from the text, and drops zero seconds. */
export function simulatePdl(folk: SimPopulation, vtp: boolean): Router {
  const documents = new Map<string, DocumentNode>();

  return express.Router().post('/graphql', async (request, response) => {
    const { query = '', variables } = (request.body ?? {}) as {
      query?: string;
      variables?: Record<string, unknown>;
    };
    if (vtp && !/^[^{]*\{\s*(\w+\s*:\s*)?(hentPerson|hentIdenter)\s*\(/.test(query))
      return void response.sendStatus(500);
    if (!vtp && (request.get('TEMA') !== 'FOR' || !request.get('Nav-Call-Id'))) {
      return void response.json({ errors: [refuse('bad_request', 'TEMA og Nav-Call-Id kreves')] });
    }

    const document = documents.get(query) ?? parse(query);
    const errors = documents.has(query) ? [] : validate(schema, document);
    if (errors.length > 0) return void response.json({ errors });
    documents.set(query, document);

    const rootValue = resolvers(folk, vtp, request.get('behandlingsnummer') === 'B271');
    const answer = JSON.stringify(await execute({ schema, document, rootValue, variableValues: variables }));
    response.type('json').send(vtp ? answer.replace(/(T\d\d:\d\d):00"/g, '$1"') : answer);
  });
}
