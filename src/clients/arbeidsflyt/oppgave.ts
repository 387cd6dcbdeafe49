import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { NewOppgave, Oppgave, OppgavePatch } from '../../domain/arbeidsflyt/common/oppgave';
import { Failure, NonRetryableFailure } from '../../runtime/failure';
import type { HttpClient, HttpReply, OutgoingHttpRequest } from '../http';
import { optionalTextSchema } from './fields';

/** Oppgave's largest page, and one that fits our limit on an answer's size even if the beskrivelser are long. */
const [LARGE_PAGE, SMALL_PAGE] = [1000, 100];
const MAX_HITS = 5000;

const oppgave = z.object({
  id: z.int(),
  versjon: z.int(),
  tema: z.string(),
  oppgavetype: z.string(),
  status: z.string(),
  tildeltEnhetsnr: optionalTextSchema,
  journalpostId: optionalTextSchema,
  aktoerId: optionalTextSchema,
  orgnr: optionalTextSchema,
  mappeId: z.int().nullish(),
  saksreferanse: optionalTextSchema,
  tilordnetRessurs: optionalTextSchema,
  beskrivelse: optionalTextSchema,
  fristFerdigstillelse: optionalTextSchema.pipe(z.iso.date().optional()),
  behandlingstype: optionalTextSchema,
  behandlesAvApplikasjon: optionalTextSchema,
  opprettetAvEnhetsnr: optionalTextSchema,
  metadata: z
    .object({
      SOKNAD_ID: optionalTextSchema,
      BEHANDLING_ID: optionalTextSchema,
      NORM_DATO: optionalTextSchema,
    })
    .nullish()
    .transform((value) => value ?? undefined),
  opprettetAv: optionalTextSchema,
  endretAv: optionalTextSchema,
  opprettetTidspunkt: optionalTextSchema,
  endretTidspunkt: optionalTextSchema,
  ferdigstiltTidspunkt: optionalTextSchema,
}) satisfies z.ZodType<Oppgave>;

// An empty body means no hits. Any other shape must not, or a second JFR would be made.
const hits = z
  .object({ antallTreffTotalt: z.int(), oppgaver: oppgave.array().nullish() })
  .default({ antallTreffTotalt: 0 });

export type OppgaveSearchParams = Partial<
  Record<
    'tema' | 'oppgavetype' | 'journalpostId' | 'saksreferanse' | 'metadatanokkel' | 'metadataverdi',
    string[]
  >
>;

export const oppgaveNotFoundFailure = (id: number): NonRetryableFailure =>
  new NonRetryableFailure('OPPGAVE_HTTP_404', `it has no oppgave ${id}`);

const call = (http: HttpClient, { path = '', ...request }: OutgoingHttpRequest): Promise<HttpReply> =>
  http({ ...request, path: `/api/v1/oppgaver${path}`, headers: { 'X-Correlation-ID': randomUUID() } });

/** The calls that change nothing in Oppgave. */
export class OppgaveReader {
  constructor(private readonly http: HttpClient) {}

  /** All oppgaver that match: the open ones, or else the closed. */
  async search(
    search: OppgaveSearchParams,
    statuskategori: 'AAPEN' | 'AVSLUTTET' = 'AAPEN',
  ): Promise<Oppgave[]> {
    // Oppgave cannot sort by id. This field at least never changes, and puts what is created meanwhile last.
    const query = new URLSearchParams({
      statuskategori,
      sorteringsfelt: 'OPPRETTET_TIDSPUNKT',
      sorteringsrekkefolge: 'ASC',
    });
    for (const [name, values] of Object.entries(search))
      for (const value of values) query.append(name, value);

    return this.readPages(query, LARGE_PAGE).catch((error: unknown) => {
      if (error instanceof Failure && error.code.endsWith('_TOO_LARGE'))
        return this.readPages(query, SMALL_PAGE);
      throw error;
    });
  }

  /**
   * Fails rather than miss a hit. When an oppgave is closed between two pages, the later ones move forward, so each page
   * begins a little before the last one ended, and must show that it does. Hits with the same time may also change places.
   */
  private async readPages(query: URLSearchParams, limit: number): Promise<Oppgave[]> {
    const found = new Map<number, Oppgave>();
    query.set('limit', String(limit));
    for (let offset = 0; ;) {
      query.set('offset', String(offset));
      const reply = await call(this.http, { operation: 'soek', path: `?${query.toString()}` });
      const { antallTreffTotalt: total, oppgaver } = reply.read(hits);
      if (total > MAX_HITS) throw new Failure('OPPGAVE_TOO_MANY_HITS');
      const page = oppgaver ?? [];
      const followsOn = offset === 0 || page.some(({ id }) => found.has(id));
      for (const hit of page) found.set(hit.id, hit);

      const isLast = offset + page.length >= total;
      if (!followsOn || (isLast ? found.size < total : page.length < 2))
        throw new Failure('OPPGAVE_BAD_RESPONSE', 'a search left out some of its hits');
      if (isLast) return [...found.values()].sort((a, b) => a.id - b.id);
      offset += page.length - Math.ceil(page.length / 10);
    }
  }

  async get(id: number): Promise<Oppgave | null> {
    const reply = await call(this.http, { operation: 'hent', path: `/${id}` });
    return reply.status === 404 ? null : reply.read(oppgave);
  }
}

/** The calls that change something in Oppgave. Only the outlet makes them. */
export class OppgaveWriter {
  constructor(
    private readonly http: HttpClient,
    private readonly reader = new OppgaveReader(http),
  ) {}

  /** A writer for one write, which has done all its waiting. A check that is made after this is fresh when the write leaves. */
  async ready(): Promise<OppgaveWriter> {
    return new OppgaveWriter(await this.http.prepare(), this.reader);
  }

  /** Safe to repeat with the same uuid: Oppgave then names the oppgave that it made the first time. */
  async create(
    newOppgave: NewOppgave,
    uuid: string,
  ): Promise<{ oppgave: Oppgave; ny: boolean } | NonRetryableFailure> {
    const reply = await call(this.http, { operation: 'opprett', json: { ...newOppgave, uuid } });
    if (reply.status === 400)
      return new NonRetryableFailure(
        'OPPGAVE_HTTP_400',
        `it refused a new ${newOppgave.oppgavetype}`,
        reply.text,
      );
    const earlierId =
      reply.status === 409 ? reply.peek(z.object({ oppgaveId: z.int() }))?.oppgaveId : undefined;
    const earlier = earlierId === undefined ? null : await this.reader.get(earlierId);
    return earlier ? { oppgave: earlier, ny: false } : { oppgave: reply.read(oppgave), ny: true };
  }

  /** Null when somebody else changed the oppgave first, and a FinalFailure when Oppgave refuses the patch. */
  async patch(patch: OppgavePatch): Promise<Oppgave | NonRetryableFailure | null> {
    const reply = await call(this.http, {
      operation: 'endre',
      method: 'PATCH',
      path: `/${patch.id}`,
      json: patch,
    });
    if (reply.status === 409) return null;
    if (reply.status !== 400) return reply.read(oppgave);
    // A patch of an oppgave that has just been closed may be answered with 400 too.
    if ((await this.reader.get(patch.id))?.versjon !== patch.versjon) return null;
    return new NonRetryableFailure(
      'OPPGAVE_HTTP_400',
      `it refused a change to oppgave ${patch.id}`,
      reply.text,
    );
  }
}
