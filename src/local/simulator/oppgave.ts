import { hash, randomUUID } from 'node:crypto';
import express, { type Response, type Router } from 'express';
import { z } from 'zod';
import { isOppgaveClosed, type Oppgave } from '../../domain/arbeidsflyt/common/oppgave';
import { osloTimestamp } from '../../domain/dates';
import type { SimBidragState } from './bidrag';

export type SimOppgave = Oppgave & Record<string, unknown>;

export interface SimOppgaveState {
  oppgaver: Record<number, SimOppgave>;
  /** The oppgave that each uuid made. */
  uuider: Record<string, number>;
  sisteId: number;
}

const enhet = z.string().regex(/^\d{4}$/);
const metadatanokkel = z.enum(['SOKNAD_ID', 'BEHANDLING_ID', 'NORM_DATO']);
const editable = {
  tema: z.string().regex(/^[A-Z]{3}$/),
  oppgavetype: z.enum(['JFR', 'VUR', 'VURD_HENV', 'BEH_SAK', 'RETUR', 'GEN', 'IN']),
  prioritet: z.enum(['HOY', 'NORM', 'LAV']),
  aktivDato: z.iso.date(),
  fristFerdigstillelse: z.iso.date().nullish(),
  tildeltEnhetsnr: enhet.nullish(),
  journalpostId: z.string().max(40).nullish(),
  aktoerId: z.string().length(13).nullish(),
  personident: z.string().min(11).max(13).nullish(),
  orgnr: z.string().length(9).nullish(),
  mappeId: z.int().nullish(),
  saksreferanse: z.string().nullish(),
  tilordnetRessurs: z.string().max(7).nullish(),
  beskrivelse: z.string().nullish(),
  behandlingstype: z
    .string()
    .regex(/^ae\d{4}$/)
    .nullish(),
  behandlesAvApplikasjon: z.string().nullish(),
  metadata: z.partialRecord(metadatanokkel, z.string().min(1)).nullish(),
};
const creation = z.strictObject({
  ...editable,
  opprettetAvEnhetsnr: enhet.nullish(),
  uuid: z.uuid().optional(),
});
const change = z
  .strictObject({
    ...editable,
    id: z.int(),
    // These can be replaced, and never cleared.
    aktoerId: z.string().length(13),
    personident: z.string().min(11).max(13),
    orgnr: z.string().length(9),
    status: z.enum(['OPPRETTET', 'AAPNET', 'UNDER_BEHANDLING', 'FERDIGSTILT', 'FEILREGISTRERT']),
    endretAvEnhetsnr: enhet,
  })
  .partial()
  .extend({ versjon: z.int() });

const repeatable = z.union([z.string().transform((value) => [value]), z.string().array()]).optional();
const search = z
  .strictObject({
    tema: repeatable,
    oppgavetype: repeatable,
    journalpostId: repeatable,
    saksreferanse: repeatable,
    metadatanokkel: metadatanokkel.optional(),
    metadataverdi: z.string().optional(),
    statuskategori: z.enum(['AAPEN', 'AVSLUTTET']).optional(),
    sorteringsfelt: z.enum(['FRIST', 'OPPRETTET_TIDSPUNKT']).default('FRIST'),
    sorteringsrekkefolge: z.enum(['ASC', 'DESC']).optional(),
    limit: z.coerce.number().int().min(1).max(1000).default(10),
    offset: z.coerce.number().int().min(0).default(0),
  })
  .refine((query) => !query.metadatanokkel === !query.metadataverdi, 'Metadata needs both nøkkel and verdi');

const SORTED_BY = { FRIST: 'fristFerdigstillelse', OPPRETTET_TIDSPUNKT: 'opprettetTidspunkt' } as const;

/** As in a database, hits that sort alike come in no fixed order, so two pages need not agree on it. */
function pageOf(hits: SimOppgave[], query: z.output<typeof search>): SimOppgave[] {
  const { sorteringsfelt, sorteringsrekkefolge, offset, limit } = query;
  const keyed = hits.map((hit) => ({
    hit,
    value: Date.parse(hit[SORTED_BY[sorteringsfelt]] ?? '') || 0,
    lot: hash('sha256', `${hit.id} ${offset}`),
  }));
  keyed.sort((a, b) => a.value - b.value || a.lot.localeCompare(b.lot));
  if (sorteringsrekkefolge === 'DESC') keyed.reverse();
  return keyed.slice(offset, offset + limit).map(({ hit }) => hit);
}

const withoutBlanks = (fields: object): SimOppgave =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => (value ?? '') !== '')) as SimOppgave;

/** A `personident` is stored as the person's aktørId, and replaces an orgnr. */
function withPerson({ personident, ...fields }: { personident?: string | null }): object {
  if (!personident) return fields;
  return { ...fields, aktoerId: personident.padStart(13, '9'), orgnr: null };
}

/** Oppgave's store. `echo` is told of every write, as Kafka is. */
export class SimOppgaveStore {
  clock = (): Date => new Date();

  constructor(
    private readonly state: SimOppgaveState,
    public echo: (oppgave: SimOppgave) => Promise<void>,
  ) {}

  all(): SimOppgave[] {
    return Object.values(this.state.oppgaver);
  }

  get(id: number): SimOppgave | undefined {
    return this.state.oppgaver[id];
  }

  /** Stores an oppgave as it is given, without an echo. */
  put(fields: Partial<SimOppgave>): SimOppgave {
    const id = fields.id ?? ++this.state.sisteId;
    const defaults = { versjon: 1, tema: 'BID', oppgavetype: 'JFR', status: 'OPPRETTET', prioritet: 'HOY' };
    const opprettetTidspunkt = fields.opprettetTidspunkt ?? osloTimestamp(this.clock());
    return (this.state.oppgaver[id] = withoutBlanks({ ...defaults, opprettetTidspunkt, ...fields, id }));
  }

  async create(fields: Partial<SimOppgave>): Promise<SimOppgave> {
    const oppgave = this.put(fields);
    if (typeof fields.uuid === 'string') this.state.uuider[fields.uuid] = oppgave.id;
    await this.echo(oppgave);
    return oppgave;
  }

  /** A change, as a caseworker or the API makes it. */
  async change(id: number, fields: object, endretAv = 'Z990001'): Promise<SimOppgave> {
    const before = this.get(id);
    const endretTidspunkt = osloTimestamp(this.clock());
    const oppgave = this.put({
      ...before,
      endretAv,
      endretTidspunkt,
      ...fields,
      id,
      versjon: (before?.versjon ?? 0) + 1,
    });
    await this.echo(oppgave);
    return oppgave;
  }

  /** The REST API. `catchUp` is awaited before an oppgave is declared unknown. */
  router(
    catchUp: () => Promise<void>,
    bidrag: Pick<SimBidragState, 'nedlagteEnheter' | 'utenEnhetstilgang'>,
  ): Router {
    const refuse = (response: Response, status: number, feilmelding: string, more = {}): void =>
      void response.status(status).json({ uuid: randomUUID(), feilmelding, ...more });
    const erNedlagt = (nummer?: string | null): boolean => bidrag.nedlagteEnheter.includes(nummer ?? '');

    return express
      .Router()
      .use((request, response, next) =>
        request.get('X-Correlation-ID') ? next() : refuse(response, 400, 'X-Correlation-ID'),
      )
      .get('/', ({ query }, response) => {
        const asked = search.parse(query);
        const { statuskategori, metadatanokkel, metadataverdi } = asked;
        const { tema, oppgavetype, journalpostId, saksreferanse } = asked;
        const wanted = Object.entries({ journalpostId, saksreferanse, tema, oppgavetype });
        const hits = this.all().filter(
          (oppgave) =>
            wanted.every(([field, values]) => values?.includes(oppgave[field] as string) ?? true) &&
            (!metadatanokkel || oppgave.metadata?.[metadatanokkel] === metadataverdi) &&
            (!statuskategori || isOppgaveClosed(oppgave) === (statuskategori === 'AVSLUTTET')),
        );
        response.json({ antallTreffTotalt: hits.length, oppgaver: pageOf(hits, asked) });
      })
      .get('/:id', async ({ params }, response) => {
        if (!this.get(+params.id)) await catchUp();
        const oppgave = this.get(+params.id);
        if (oppgave) response.json(oppgave);
        else refuse(response, 404, 'Fant ikke oppgaven');
      })
      .post('/', async ({ body }, response) => {
        const fields = creation.parse(body);
        const oppgaveId = this.state.uuider[fields.uuid ?? ''];
        if (oppgaveId) refuse(response, 409, 'Oppgaven er allerede opprettet', { oppgaveId });
        else if (fields.tema === 'FAR' && fields.oppgavetype === 'JFR')
          refuse(response, 400, 'Ugyldig oppgavetype for tema');
        else if ([fields.aktoerId, fields.personident, fields.orgnr].filter(Boolean).length > 1)
          refuse(response, 400, 'Mer enn én bruker');
        else if (erNedlagt(fields.tildeltEnhetsnr)) refuse(response, 400, 'Enheten er nedlagt');
        else if (bidrag.utenEnhetstilgang?.includes(fields.tilordnetRessurs ?? ''))
          refuse(response, 400, 'Medarbeideren har ikke tilgang til enheten');
        else response.status(201).json(await this.create(withoutBlanks(withPerson(fields))));
      })
      .patch('/:id', async ({ params, body }, response) => {
        const fields = change.parse(body);
        const oppgave = this.get(+params.id);
        const after = { ...oppgave, ...withPerson(fields) };
        const moved = after.tildeltEnhetsnr !== oppgave?.tildeltEnhetsnr;
        if (!oppgave) refuse(response, 404, 'Fant ikke oppgaven');
        else if (isOppgaveClosed(oppgave)) refuse(response, 400, 'Oppgaven er lukket');
        else if (oppgave.versjon !== fields.versjon) refuse(response, 409, 'Versjonskonflikt');
        else if (after.aktoerId && after.orgnr)
          refuse(response, 400, `Både ${after.aktoerId} og ${after.orgnr}`);
        else if (fields.personident && fields.orgnr) refuse(response, 400, 'Både personident og orgnr');
        else if (moved && erNedlagt(after.tildeltEnhetsnr)) refuse(response, 400, 'Enheten er nedlagt');
        else if (bidrag.utenEnhetstilgang?.includes(fields.tilordnetRessurs ?? ''))
          refuse(response, 400, 'Medarbeideren har ikke tilgang til enheten');
        else if (moved && after.mappeId) refuse(response, 400, 'Mappen tilhører en annen enhet');
        else response.json(await this.change(oppgave.id, withPerson(fields), 'hendelsesflyt'));
      });
  }
}
