import { randomUUID } from 'node:crypto';
import { dateInOslo, addToDate } from '../../src/domain/dates';
import type { Simulator } from '../../src/local/simulator';
import { toAvroDate, type LeesahEvent } from '../../src/local/simulator/leesah';
import { applySimPersonChange } from '../../src/local/simulator/leesah-requests';
import { until } from './until';
import type { World } from './world';

type Event = LeesahEvent & { hendelseId: string };

export const daysAgo = (days: number) => addToDate(dateInOslo(new Date()), { days: -days });

const withId = (event: LeesahEvent): Event => ({ ...event, hendelseId: randomUUID() });
const endringstype = 'OPPRETTET';

// Each makes new people in the simulated PDL, with a sak in FP-Sak, and gives the event that tells of it.

export function birth({ folk }: Simulator, foedselsdato: string | null = daysAgo(40)) {
  const [mor, far] = [folk.put(), folk.put()];
  const event = withId(
    applySimPersonChange(folk, {
      type: 'fødselshendelse',
      endringstype,
      fnrMor: mor.fnr,
      fnrFar: far.fnr,
      foedselsdato,
    }),
  );
  return { event, id: event.hendelseId, mor, far, person: folk.find(event.personidenter[0])! };
}

function ofOnePerson<Type extends 'dødshendelse' | 'dødfødselhendelse' | 'utflyttingshendelse'>(
  type: Type,
  key: string,
) {
  return ({ folk }: Simulator, dato: string | null = daysAgo(40)) => {
    const person = folk.put();
    const event = withId(
      applySimPersonChange(folk, { type, endringstype, fnr: person.fnr, [key]: dato } as never),
    );
    return { event, id: event.hendelseId, person };
  };
}

export const death = ofOnePerson('dødshendelse', 'doedsdato');
export const stillbirth = ofOnePerson('dødfødselhendelse', 'doedfoedselsdato');
export const emigration = ofOnePerson('utflyttingshendelse', 'utflyttingsdato');

const DETAILS: Record<string, (days: number | null) => object> = {
  FOEDSELSDATO_V1: (foedselsdato) => ({ foedselsdato: { foedselsdato } }),
  DOEDSFALL_V1: (doedsdato) => ({ doedsfall: { doedsdato } }),
  DOEDFOEDT_BARN_V1: (dato) => ({ doedfoedtBarn: { dato } }),
  UTFLYTTING_FRA_NORGE: (utflyttingsdato) => ({ utflyttingFraNorge: { utflyttingsdato } }),
};

/** An event that follows `earlier`. PDL is left as it is. */
export function change(earlier: Event, endringstype: string, dato?: string | null): Event {
  const { opplysningstype, personidenter, hendelseId: tidligereHendelseId } = earlier;
  const detail = dato === undefined ? {} : DETAILS[opplysningstype](toAvroDate(dato));
  return withId({ opplysningstype, personidenter, endringstype, tidligereHendelseId, ...detail });
}

/** Waits for the event's row to satisfy an SQL condition, and gives the row. */
export const rowWhere = (world: Pick<World, 'sql'>, id: string, condition = 'true') =>
  until(
    async () =>
      (await world.sql(`SELECT * FROM inngaaende_hendelse WHERE hendelse_id = $1 AND ${condition}`, [id]))[0],
  );

export const leveringerOf = (world: Pick<World, 'sql'>, id: string) =>
  world.sql('SELECT * FROM hendelse_levering WHERE hendelse_id = $1 ORDER BY id', [id]);

export const utfallOf = async (world: Pick<World, 'sql'>, id: string) =>
  (await rowWhere(world, id, 'utfall IS NOT NULL')).utfall;

/** The calls that reached a simulated service and mention the text. */
export const callsTo = ({ faults }: Simulator, service: string, text = '') =>
  faults.calls.filter(
    (call) => call.service === service && JSON.stringify([call.url, call.body]).includes(text),
  );
