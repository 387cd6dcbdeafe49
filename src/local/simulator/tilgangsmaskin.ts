import { once } from 'node:events';
import express, { type Router } from 'express';
import { z } from 'zod';
import { LOOPBACK_ADDRESS } from '../ports';
import type { RunningServer } from '../process';
import type { SimPerson } from './folk';

/** The one employee who may see protected people. */
export const NAVIDENT_WITH_FULL_ACCESS = 'Z990009';

const navIdent = z.string().regex(/^[A-Z]\d{6}$/i);
const brukerId = z.string().regex(/^(\d{11}|\d{13})$/);

type Person = Partial<Pick<SimPerson, 'fnr' | 'beskyttet' | 'enkelttilgang' | 'accessCheckFails'>>;

/** `find` gives undefined for a person whom PDL lacks. */
export function simulateTilgangsmaskin(find: (ident: string) => Person | undefined): Router {
  /** The problem document, if a kjerne rule refuses. It quotes the ident. */
  function refusalOf(ansattId: string, ident: string): object | undefined {
    if (navIdent.parse(ansattId) === NAVIDENT_WITH_FULL_ACCESS || !find(ident)?.beskyttet) return undefined;
    return { title: 'AVVIST_STRENGT_FORTROLIG_ADRESSE', status: 403, brukerIdent: ident, navIdent: ansattId };
  }

  /** Only the bulk route lets an enkelttilgang override a kjerne rule. */
  function bulkResult(ansattId: string, ident: string): object {
    const [person, detaljer] = [find(ident), refusalOf(ansattId, ident)];
    if (detaljer && !person?.enkelttilgang?.includes(ansattId))
      return { brukerId: ident, status: 403, detaljer };
    return { brukerId: ident, status: person ? 204 : 404 };
  }

  return express
    .Router()
    .post('/api/v1/ccf/kjerne/:ansattId', ({ params, body }, response) => {
      const ident = brukerId.parse(body);
      const refusal = refusalOf(params.ansattId, ident);
      if (find(ident)?.accessCheckFails) response.sendStatus(500);
      else if (refusal) response.status(403).type('application/problem+json').json(refusal);
      else response.sendStatus(204);
    })
    .post('/api/v1/bulk/ccf/:ansattId/KJERNE_REGELTYPE', ({ params: { ansattId }, body }, response) => {
      const identer = z.array(brukerId).parse(body);
      if (identer.length > 1000) return void response.sendStatus(413);
      if (identer.some((ident) => find(ident)?.accessCheckFails)) return void response.sendStatus(500);
      // Two idents of one person get one result between them.
      const onePerPerson = new Map(identer.map((ident) => [find(ident)?.fnr ?? ident, ident]));
      const resultater = [...onePerPerson.values()].map((ident) => bulkResult(ansattId, ident));
      response.status(207).json({ ansattId, resultater });
    });
}

/** For `dev --vtp`, where the simulator does not run. As in VTP, an aktørId is 99 and the fødselsnummer. */
export async function startSimulatedTilgangsmaskin(
  port: number,
  protectedFnr: string,
): Promise<RunningServer> {
  const router = simulateTilgangsmaskin((ident) => ({ beskyttet: ident.endsWith(protectedFnr) }));
  const server = express()
    .use(express.json({ strict: false }), router)
    .listen(port, LOOPBACK_ADDRESS);
  await once(server, 'listening');
  return {
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
