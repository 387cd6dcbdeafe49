import { z } from 'zod';
import type { PdlPersonField, PdlPerson } from '../../domain/abonnent/event-type-rule';
import { isAktoerId } from '../../domain/ident';
import { Failure } from '../../runtime/failure';
import type { HttpClient } from '../http';

const TEMA = { TEMA: 'FOR' };
/** Foreldrepenger in NAV's behandlingskatalog. Ident look-ups go without it. */
const BEHANDLINGSNUMMER = { behandlingsnummer: 'B271' };

const SELECTIONS: Record<PdlPersonField, string> = {
  births: 'foedselsdato { foedselsdato foedselsaar }',
  foreldre: 'forelderBarnRelasjon { relatertPersonsIdent relatertPersonsRolle }',
  deathDates: 'doedsfall { doedsdato }',
  stillbirthDates: 'doedfoedtBarn { dato }',
  statuses:
    'folkeregisterpersonstatus(historikk: true) { status folkeregistermetadata { ajourholdstidspunkt gyldighetstidspunkt } }',
  addresses: 'bostedsadresse(historikk: true) { gyldigFraOgMed gyldigTilOgMed }',
};

/** A Date, or the day of a DateTime, which PDL gives in Norwegian time. */
const dato = z
  .string()
  .transform((value) => value.slice(0, 10))
  .pipe(z.iso.date())
  .nullable()
  .default(null);

const personAnswer = z.object({
  foedselsdato: z
    .object({ foedselsdato: dato, foedselsaar: z.int().min(1000).max(9999).nullish().catch(null) })
    .array(),
  forelderBarnRelasjon: z
    .object({ relatertPersonsIdent: z.string().nullish(), relatertPersonsRolle: z.string() })
    .array(),
  doedsfall: z.object({ doedsdato: dato }).array(),
  doedfoedtBarn: z.object({ dato }).array(),
  folkeregisterpersonstatus: z
    .object({
      status: z.string(),
      folkeregistermetadata: z.object({ ajourholdstidspunkt: dato, gyldighetstidspunkt: dato }).nullish(),
    })
    .array(),
  bostedsadresse: z.object({ gyldigFraOgMed: dato, gyldigTilOgMed: dato }).array(),
});

const identerAnswer = z.object({
  identer: z.object({ ident: z.string(), historisk: z.boolean().nullish() }).array(),
});

const envelope = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .object({ extensions: z.object({ code: z.string().nullish(), id: z.unknown().optional() }).nullish() })
    .array()
    .nullish(),
});

const KNOWN_ERRORS = ['bad_request', 'unauthenticated', 'unauthorized', 'server_error'];

export class PdlClient {
  constructor(private readonly http: HttpClient) {}

  /** Null when PDL does not know the person yet. */
  async fetchPerson(ident: string, pdlFields: readonly PdlPersonField[]): Promise<PdlPerson | null> {
    const selections = pdlFields.map((pdlField) => SELECTIONS[pdlField]);
    // A list that was asked for and is missing must not be read as empty.
    const isWhole = (answer: object): boolean => selections.every((s) => s.replace(/\W.*/, '') in answer);
    const schema = personAnswer.partial().refine(isWhole);
    const found = await this.ask('hentPerson', `(ident: $ident) { ${selections.join(' ')} }`, ident, schema);
    if (!found) return null;

    const parents = (found.forelderBarnRelasjon ?? []).flatMap((relasjon) =>
      relasjon.relatertPersonsRolle !== 'BARN' && relasjon.relatertPersonsIdent
        ? [[relasjon.relatertPersonsIdent, relasjon.relatertPersonsRolle] as const]
        : [],
    );
    return {
      births: (found.foedselsdato ?? []).map((f) => ({ dato: f.foedselsdato, year: f.foedselsaar ?? null })),
      foreldre: await Promise.all(
        [...new Map(parents)].map(async ([ident, rolle]) => ({
          ident,
          rolle,
          aktoerIder: await this.fetchAktoerIder(ident),
        })),
      ),
      deathDates: (found.doedsfall ?? []).map(({ doedsdato }) => doedsdato),
      stillbirthDates: (found.doedfoedtBarn ?? []).map((barn) => barn.dato),
      statuses: (found.folkeregisterpersonstatus ?? []).map(({ status, folkeregistermetadata }) => ({
        status,
        registeredOn: folkeregistermetadata?.ajourholdstidspunkt ?? null,
        gyldighet: folkeregistermetadata?.gyldighetstidspunkt ?? null,
      })),
      addresses: (found.bostedsadresse ?? []).map((a) => ({
        fra: a.gyldigFraOgMed,
        til: a.gyldigTilOgMed,
      })),
    };
  }

  async fetchAktoerIder(ident: string): Promise<string[]> {
    const rest =
      '(ident: $ident, grupper: [AKTORID], historikk: false) { identer { ident gruppe historisk } }';
    const found = await this.ask('hentIdenter', rest, ident, identerAnswer);
    return (found?.identer ?? []).filter((i) => !i.historisk && isAktoerId(i.ident)).map((i) => i.ident);
  }

  /** The idents of the person's children and parents. */
  async family(ident: string): Promise<Record<'children' | 'parents', string[]>> {
    const schema = personAnswer.pick({ forelderBarnRelasjon: true });
    const found = await this.ask('hentPerson', `(ident: $ident) { ${SELECTIONS.foreldre} }`, ident, schema);
    const family = { children: [] as string[], parents: [] as string[] };
    for (const {
      relatertPersonsIdent: relative,
      relatertPersonsRolle: role,
    } of found?.forelderBarnRelasjon ?? [])
      if (relative) family[role === 'BARN' ? 'children' : 'parents'].push(relative);
    return family;
  }

  /** Every ident that the person has or has had. Null when PDL knows no such person. */
  async fetchAllIdenter(ident: string): Promise<string[] | null> {
    const rest = '(ident: $ident, historikk: true) { identer { ident gruppe historisk } }';
    return (
      (await this.ask('hentIdenter', rest, ident, identerAnswer))?.identer.map((found) => found.ident) ?? null
    );
  }

  /** The root field comes first and alone, since VTP's mock picks the operation from the text. */
  private async ask<T>(
    operation: 'hentPerson' | 'hentIdenter',
    rest: string,
    ident: string,
    schema: z.ZodType<T>,
  ): Promise<T | null> {
    const reply = await this.http({
      operation,
      headers: { ...TEMA, ...(operation === 'hentPerson' && BEHANDLINGSNUMMER) },
      json: { query: `query($ident: ID!) { ${operation}${rest} }`, variables: { ident } },
    });
    const { data, errors } = reply.read(envelope);
    if (errors?.length) {
      // An ident that PDL takes for malformed stays so, and names nobody. Other bad requests are about the query.
      const namesNobody = errors.every(
        ({ extensions }) => extensions?.code === 'not_found' || extensions?.id === 'ugyldig_ident',
      );
      if (namesNobody) return null;
      const codes = errors.map((error) => error.extensions?.code);
      throw new Failure(
        `PDL_${KNOWN_ERRORS.find((known) => codes.includes(known))?.toUpperCase() ?? 'ERROR'}`,
        undefined,
        reply.text,
      );
    }
    const parsed = schema.safeParse(data?.[operation]);
    if (!parsed.success) throw new Failure('PDL_BAD_RESPONSE');
    return parsed.data;
  }
}
