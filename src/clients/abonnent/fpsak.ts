import { z } from 'zod';
import type { Hendelse } from '../../domain/abonnent/hendelse';
import { REGLER } from '../../domain/abonnent/regler';
import type { Http } from '../http';

// Any other answer may be a gateway's, so it does not count as delivered.
const mottaAnswer = z.object({ status: z.string().regex(/^OK$|allerede registrert/) });

const aktoerer = (aktoerIder: string[]): { aktørId: string }[] => aktoerIder.map((aktørId) => ({ aktørId }));

/** The calls that change nothing in FP-Sak. */
export class FpSak {
  constructor(private readonly http: Http) {}

  /** Fetches the token, which can take seconds. A call on the client that it gives leaves at once. */
  async withToken(): Promise<FpSak> {
    return new FpSak(await this.http.withToken());
  }

  /** Those of the aktører that have a sak. */
  async grovsorter(aktoerIder: string[]): Promise<string[]> {
    const json = aktoerer(aktoerIder);
    const reply = await this.http({ operation: 'grovsorter', path: '/api/hendelser/grovsorter', json });
    const medSak = reply.read(z.string().array());
    return aktoerIder.filter((aktoerId) => medSak.includes(aktoerId));
  }

  async ping(): Promise<void> {
    const reply = await this.http({ operation: 'ping', method: 'POST', path: '/api/hendelser/ping' });
    reply.read(z.object({ status: z.literal('pong') }));
  }
}

/** The one call that does. A shadow is not given this client. */
export class FpSakMottak {
  constructor(private readonly http: Http) {}

  async withToken(): Promise<FpSakMottak> {
    return new FpSakMottak(await this.http.withToken());
  }

  /** Safe to repeat: FP-Sak registers an id once. The id's format is fp-mottak's, so that holds across a cut-over. */
  async motta({
    type,
    hendelseId,
    endringstype,
    aktoerIder,
    dato,
  }: Hendelse): Promise<{ id: string; ny: boolean }> {
    const names = REGLER[type].fpsak;
    const id = `${names.type}_${hendelseId}`;
    const hendelse = {
      '@type': names.type,
      id,
      endringstype,
      [names.aktoerer]: aktoerer(aktoerIder),
      [names.dato]: dato ?? undefined,
    };
    const reply = await this.http({ operation: 'motta', path: '/api/hendelser/motta', json: { hendelse } });
    return { id, ny: reply.read(mottaAnswer).status === 'OK' };
  }
}
