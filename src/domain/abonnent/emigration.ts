import { type IsoDate, addToDate } from '../dates';
import {
  irrelevantEventVerdict,
  type PdlPerson,
  shownInPdlVerdict,
  type EventTypeRule,
  latestDate,
  earliestDate,
  UNKNOWN_PERSON_VERDICT,
} from './event-type-rule';

const WEEK_MS = 7 * 24 * 3_600_000;

/** When the register says that the person left, if that is within the last six months; otherwise today. */
function dateInRegister({ statuses, addresses }: PdlPerson, dateInOslo: IsoDate): IsoDate {
  const emigrated = statuses.filter(({ status }) => status === 'utflyttet');
  const fromStatus = latestDate(
    emigrated.map(({ registeredOn, gyldighet }) => earliestDate([registeredOn, gyldighet])),
  );

  // An address with no start date counts as the oldest. An address with no end date is one where the person still
  // lives.
  const newestStart = latestDate(addresses.map(({ fra }) => fra));
  const ends = addresses.filter(({ fra }) => fra === newestStart).map(({ til }) => til);
  const fromAddress = ends.includes(null) ? null : latestDate(ends);

  const limit = addToDate(dateInOslo, { months: -6 });
  return (
    earliestDate([fromStatus, fromAddress].filter((dato) => dato !== null && dato > limit)) ?? dateInOslo
  );
}

export const emigrationRule: EventTypeRule = {
  leesah: { opplysningstype: 'UTFLYTTING_FRA_NORGE', record: 'utflyttingFraNorge', dato: 'utflyttingsdato' },
  fpsak: { type: 'UTFLYTTING', aktoerer: 'aktørId', dato: 'utflyttingsdato' },
  endringstyper: ['OPPRETTET', 'ANNULLERT'],
  expires: false,
  pdlFields: ['statuses', 'addresses'],

  verifyWithoutPdl({ hendelse, predecessors: [annulled] }) {
    if (hendelse.endringstype !== 'ANNULLERT') return null;
    const late = annulled && hendelse.opprettet.getTime() - annulled.opprettet.getTime() > WEEK_MS;
    return late
      ? irrelevantEventVerdict('The emigration was annulled more than a week later')
      : shownInPdlVerdict(null);
  },

  verify: ({ hendelse, iDag: dateInOslo }, person) =>
    person
      ? shownInPdlVerdict(earliestDate([hendelse.dato, dateInRegister(person, dateInOslo)]))
      : UNKNOWN_PERSON_VERDICT,
};
