import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { httpClient, type OutgoingHttpRequest } from '../clients/http';

/** What `dev --vtp` needs from VTP to print commands that work. */
export interface VtpTokenAndPeople {
  token: string;
  /** A woman that was made there, since VTP starts empty and refuses events about people that it lacks. */
  fnr: string;
  /** Another, for Tilgangsmaskinen to refuse. */
  protectedFnr: string;
}

export async function prepareVtpTokenAndPeople(url: string): Promise<VtpTokenAndPeople> {
  async function ask<T>(request: OutgoingHttpRequest, schema: z.ZodType<T>): Promise<T> {
    try {
      return (await httpClient('VTP', url)(request)).read(schema);
    } catch (cause) {
      throw new Error(`VTP gives no ${request.operation} at ${url}. Start it, or set VTP_URL.`, { cause });
    }
  }

  const { access_token: token } = await ask(
    { operation: 'token', path: '/rest/azuread/bruker?ident=D123456' },
    z.object({ access_token: z.string() }),
  );
  async function makeWoman(): Promise<string> {
    const mor = { uuid: randomUUID(), rolle: 'MOR', kjønn: 'K', fødselsdato: '1990-05-17', adresser: [] };
    const [{ fnr }] = await ask(
      { operation: 'person', path: '/rest/api/testscenarios/v2/opprett', json: [mor] },
      z.tuple([z.object({ fnr: z.string().regex(/^\d{11}$/) })]),
    );
    return fnr;
  }
  return { token, fnr: await makeWoman(), protectedFnr: await makeWoman() };
}
