import { z } from 'zod';
import type { FpSakDeliveryBody } from '../../domain/abonnent/fpsak-body';
import type { FpSakDeliveryAnswer } from '../../domain/abonnent/hendelse';
import type { HttpClient } from '../http';

// Any other answer may be a gateway's, so it does not count as delivered.
const deliveryAnswer = z.object({ status: z.string().regex(/^OK$|allerede registrert/) });

/** The calls that change nothing in FP-Sak. */
export class FpSakReadClient {
  constructor(private readonly http: HttpClient) {}

  /** Fetches the token, which can take seconds. A call on the client that it gives leaves at once. */
  async withToken(): Promise<FpSakReadClient> {
    return new FpSakReadClient(await this.http.prepare());
  }

  /** Asks FP-Sak which of these people have a case (sak). */
  async findWhoHasSak(aktoerIder: string[]): Promise<string[]> {
    const json = aktoerIder.map((aktørId) => ({ aktørId }));
    const reply = await this.http({ operation: 'grovsorter', path: '/api/hendelser/grovsorter', json });
    const medSak = reply.read(z.string().array());
    return aktoerIder.filter((aktoerId) => medSak.includes(aktoerId));
  }

  async ping(): Promise<void> {
    const reply = await this.http({ operation: 'ping', method: 'POST', path: '/api/hendelser/ping' });
    reply.read(z.object({ status: z.literal('pong') }));
  }
}

/** The one call that changes something in FP-Sak: delivering an event. A shadow is not given this client. */
export class FpSakDeliveryClient {
  constructor(private readonly http: HttpClient) {}

  async withToken(): Promise<FpSakDeliveryClient> {
    return new FpSakDeliveryClient(await this.http.prepare());
  }

  /** Safe to repeat, since FP-Sak ignores an id that it already has. */
  async deliver(hendelse: FpSakDeliveryBody): Promise<FpSakDeliveryAnswer> {
    const reply = await this.http({ operation: 'motta', path: '/api/hendelser/motta', json: { hendelse } });
    return reply.read(deliveryAnswer).status === 'OK' ? 'REGISTRERT' : 'HADDE_ID';
  }
}
